// Salvo.cs must give the same bytes through spans as through arrays, and make no garbage.
using System;
using System.IO;

static class CheckSpans
{
    static int Main(string[] arguments)
    {
        byte[] tick = File.ReadAllBytes(arguments[0]);
        using var engine = Salvo.Engine.Create(threads: 1, backend: "cpu");
        using var withArrays = engine.CreateMatch();
        using var withSpans = engine.CreateMatch();
        byte[] expected = withArrays.Play(tick);
        bool isSame = withSpans.Play(tick.AsSpan()).SequenceEqual(expected);

        long before = GC.GetAllocatedBytesForCurrentThread();
        for (int i = 0; i < 1000; ++i) isSame &= withSpans.Play(ReadOnlySpan<byte>.Empty).Length > 0;
        long garbageBytes = GC.GetAllocatedBytesForCurrentThread() - before;

        int code = 0;
        try { engine.Fire(new byte[] { 0xFF }.AsSpan()); } catch (Salvo.SalvoException error) { code = error.Code; }
        Console.WriteLine($"same: {isSame}, garbage: {garbageBytes} bytes, a damaged request's code: {code}");
        return isSame && garbageBytes == 0 && code == 3 ? 0 : 1;
    }
}
