package salvo

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"math"
	"sync"

	"google.golang.org/protobuf/proto"

	"salvo/salvov1"
)

// MeshID returns the id that any server gives the mesh.
func MeshID(mesh *salvov1.Mesh) string {
	word := binary.LittleEndian.AppendUint32
	content := word(nil, uint32(len(mesh.GetPositions())/3))
	for _, x := range mesh.GetPositions() {
		if x == 0 {
			x = 0 // Not -0.
		}
		content = word(content, math.Float32bits(x))
	}
	for _, list := range [][]uint32{mesh.GetIndices(), mesh.GetMaterialIndices()} {
		content = word(content, uint32(len(list)))
		for _, index := range list {
			content = word(content, index)
		}
	}
	content = word(content, uint32(len(mesh.GetMaterials())))
	for _, name := range mesh.GetMaterials() {
		content = append(word(content, uint32(len(name))), name...)
	}
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:])
}

// meshStore has copies of meshes, for a server that lacks them.
type meshStore struct {
	byID     sync.Map
	fallback *meshStore
}

func (s *meshStore) keep(meshes ...*salvov1.Mesh) {
	for _, mesh := range meshes {
		s.byID.Store(MeshID(mesh), proto.Clone(mesh))
	}
}

func (s *meshStore) find(ids []string) (found []*salvov1.Mesh) {
	seen := map[string]bool{}
	for _, id := range ids {
		for store := s; store != nil && !seen[id]; store = store.fallback {
			if mesh, ok := store.byID.Load(id); ok {
				found, seen[id] = append(found, mesh.(*salvov1.Mesh)), true
			}
		}
	}
	return found
}

func meshesOfBodies(bodies map[string]*salvov1.Body) (ids []string) {
	for _, body := range bodies {
		for _, part := range body.GetParts() {
			ids = append(ids, part.GetMesh())
		}
	}
	return ids
}

func meshesOfSetup(setup *salvov1.Setup) []string {
	return append(meshesOfBodies(setup.GetBodies()), setup.GetLevel())
}

// addTo returns a copy of the tick with the meshes that it names, or nil if none is known.
func (s *meshStore) addTo(tick *salvov1.PlayRequest) *salvov1.PlayRequest {
	ids := append(meshesOfSetup(tick.Setup), meshesOfBodies(tick.AddBodies)...)
	meshes := s.find(append(ids, tick.Resume.GetMeshes()...))
	if meshes == nil {
		return nil
	}
	tick = proto.Clone(tick).(*salvov1.PlayRequest)
	if tick.Setup != nil {
		tick.Setup.Meshes = append(tick.Setup.Meshes, meshes...)
	} else {
		tick.AddMeshes = append(tick.AddMeshes, meshes...)
	}
	return tick
}
