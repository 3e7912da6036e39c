package salvo

import (
	"google.golang.org/protobuf/proto"

	"salvo/salvov1"
)

// Checkpoints are spaced so as to add little to the traffic.
const (
	leastTicksApart            = 32
	sentBytesPerCheckpointByte = 20
)

// journal is all that it takes to resume a match: the latest checkpoint, and the ticks it asks for.
type journal struct {
	// resumption is what to send a new stream before anything else.
	resumption                            []*salvov1.PlayRequest
	checkpointBytes, sentTicks, sentBytes int
}

// prepare asks for a checkpoint, if one is due.
func (j *journal) prepare(tick *salvov1.PlayRequest) {
	j.sentTicks++
	j.sentBytes += proto.Size(tick)
	if j.sentTicks >= leastTicksApart && j.sentBytes >= sentBytesPerCheckpointByte*j.checkpointBytes {
		tick.WantCheckpoint, j.sentTicks, j.sentBytes = true, 0, 0
	}
}

// note is for each tick that succeeded, in order.
func (j *journal) note(tick *salvov1.PlayRequest, checkpoint *salvov1.Checkpoint) {
	j.resumption = append(j.resumption, tick)
	if checkpoint != nil {
		j.checkpointBytes = proto.Size(checkpoint)
		kept := j.resumption[len(j.resumption)-int(checkpoint.TicksToKeep):]
		resume := &salvov1.PlayRequest{Resume: proto.Clone(checkpoint).(*salvov1.Checkpoint)}
		j.resumption = append([]*salvov1.PlayRequest{resume}, kept...)
	}
}
