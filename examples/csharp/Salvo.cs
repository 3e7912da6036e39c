// salvo.h for C#: copy this file into a Unity or Godot project. Requests and responses are the
// messages that `protoc --csharp_out` makes, as from ToByteArray() and for Parser.ParseFrom().
#if NETSTANDARD2_1_OR_GREATER || NETCOREAPP2_1_OR_GREATER || UNITY_2021_2_OR_NEWER
#define SALVO_SPANS
#endif

using System;
using System.Runtime.InteropServices;
using System.Text;

namespace Salvo
{
    public sealed class SalvoException : Exception
    {
        /// A gRPC status code.
        public int Code { get; }

        public SalvoException(int code, string cause) : base(cause) { Code = code; }
    }

    /// Any number of threads and matches may share one.
    public sealed class Engine : SafeHandle
    {
        Engine() : base(IntPtr.Zero, true) { }

        /// `limits` is a serialized Limits. Each default is that of salvo_options.
        public static Engine Create(uint threads = 0, string backend = null, byte[] limits = null)
        {
            var pinned = GCHandle.Alloc(limits, GCHandleType.Pinned);
            try
            {
                var options = new Native.Options
                {
                    StructSize = (uint)Marshal.SizeOf<Native.Options>(),
                    Threads = threads,
                    Backend = backend,
                    Limits = limits == null ? IntPtr.Zero : pinned.AddrOfPinnedObject(),
                    LimitsSize = (UIntPtr)(limits?.Length ?? 0),
                };
                Native.Take(Native.salvo_engine_create(ref options, out var engine, out var error), ref error);
                return engine;
            }
            finally
            {
                pinned.Free();
            }
        }

        public byte[] PutMesh(byte[] request) => Native.Ask(Native.salvo_put_mesh, this, request);
        public byte[] Fire(byte[] request) => Native.Ask(Native.salvo_fire, this, request);
        public byte[] Cast(byte[] request) => Native.Ask(Native.salvo_cast, this, request);
        public byte[] Sight(byte[] request) => Native.Ask(Native.salvo_sight, this, request);
        public byte[] Estimate(byte[] request) => Native.Ask(Native.salvo_estimate, this, request);
        public byte[] GetInfo() => Native.Ask(Native.salvo_get_info, this, Array.Empty<byte>());

#if SALVO_SPANS
        // These make no garbage. An answer lasts until the thread's next call that returns a span.
        public ReadOnlySpan<byte> Fire(ReadOnlySpan<byte> request) =>
            Native.Lend(Native.salvo_fire(this, ref Native.Start(request), (UIntPtr)request.Length, out var reply), reply);
        public ReadOnlySpan<byte> Cast(ReadOnlySpan<byte> request) =>
            Native.Lend(Native.salvo_cast(this, ref Native.Start(request), (UIntPtr)request.Length, out var reply), reply);
        public ReadOnlySpan<byte> Sight(ReadOnlySpan<byte> request) =>
            Native.Lend(Native.salvo_sight(this, ref Native.Start(request), (UIntPtr)request.Length, out var reply), reply);
#endif

        public Match CreateMatch()
        {
            Native.Take(Native.salvo_match_create(this, out var match, out var error), ref error);
            return match;
        }

        public override bool IsInvalid => handle == IntPtr.Zero;

        protected override bool ReleaseHandle()
        {
            Native.salvo_engine_destroy(handle);
            return true;
        }
    }

    public sealed class Match : SafeHandle
    {
        Match() : base(IntPtr.Zero, true) { }

        /// A tick that fails throws, and the match goes on without it.
        public byte[] Play(byte[] request) => Native.Ask(Native.salvo_play, this, request);

#if SALVO_SPANS
        /// Makes no garbage. The answer lasts until the thread's next call that returns a span.
        public ReadOnlySpan<byte> Play(ReadOnlySpan<byte> request) =>
            Native.Lend(Native.salvo_play(this, ref Native.Start(request), (UIntPtr)request.Length, out var reply), reply);
#endif

        public override bool IsInvalid => handle == IntPtr.Zero;

        protected override bool ReleaseHandle()
        {
            Native.salvo_match_destroy(handle);
            return true;
        }
    }

    static class Native
    {
        const string Library = "salvo";

        [StructLayout(LayoutKind.Sequential)]
        public struct Options
        {
            public uint StructSize;
            public uint Threads;
            [MarshalAs(UnmanagedType.LPStr)] public string Backend;
            public IntPtr Limits;
            public UIntPtr LimitsSize;
        }

        [StructLayout(LayoutKind.Sequential)]
        public struct Reply
        {
            public IntPtr Data;
            public UIntPtr Size;
        }

        public delegate int Call(SafeHandle handle, byte[] request, UIntPtr size, out Reply reply);

        public static byte[] Ask(Call call, SafeHandle handle, byte[] request) =>
            Take(call(handle, request, (UIntPtr)request.Length, out var reply), ref reply);

        /// Frees the reply, and returns its bytes or throws its error.
        public static byte[] Take(int status, ref Reply reply)
        {
            try
            {
                var bytes = new byte[(int)reply.Size];
                Marshal.Copy(reply.Data, bytes, 0, bytes.Length);
                if (status != 0) throw new SalvoException(status, Encoding.UTF8.GetString(bytes));
                return bytes;
            }
            finally
            {
                salvo_reply_free(ref reply);
            }
        }

#if SALVO_SPANS
        [ThreadStatic] static byte[] lent;

        public static ref byte Start(ReadOnlySpan<byte> bytes) => ref MemoryMarshal.GetReference(bytes);

        /// As Take, into a buffer that the thread keeps.
        public static ReadOnlySpan<byte> Lend(int status, Reply reply)
        {
            if (status != 0) return Take(status, ref reply);
            try
            {
                int size = (int)reply.Size;
                if (lent == null || lent.Length < size) lent = new byte[size + size / 2];
                Marshal.Copy(reply.Data, lent, 0, size);
                return new ReadOnlySpan<byte>(lent, 0, size);
            }
            finally
            {
                salvo_reply_free(ref reply);
            }
        }

        [DllImport(Library)] public static extern int salvo_fire(SafeHandle engine, ref byte request, UIntPtr size, out Reply reply);
        [DllImport(Library)] public static extern int salvo_cast(SafeHandle engine, ref byte request, UIntPtr size, out Reply reply);
        [DllImport(Library)] public static extern int salvo_sight(SafeHandle engine, ref byte request, UIntPtr size, out Reply reply);
        [DllImport(Library)] public static extern int salvo_play(SafeHandle match, ref byte request, UIntPtr size, out Reply reply);
#endif

        [DllImport(Library)] static extern void salvo_reply_free(ref Reply reply);
        [DllImport(Library)] public static extern int salvo_engine_create(ref Options options, out Engine engine, out Reply error);
        [DllImport(Library)] public static extern void salvo_engine_destroy(IntPtr engine);
        [DllImport(Library)] public static extern int salvo_match_create(Engine engine, out Match match, out Reply error);
        [DllImport(Library)] public static extern void salvo_match_destroy(IntPtr match);
        [DllImport(Library)] public static extern int salvo_put_mesh(SafeHandle engine, byte[] request, UIntPtr size, out Reply reply);
        [DllImport(Library)] public static extern int salvo_fire(SafeHandle engine, byte[] request, UIntPtr size, out Reply reply);
        [DllImport(Library)] public static extern int salvo_cast(SafeHandle engine, byte[] request, UIntPtr size, out Reply reply);
        [DllImport(Library)] public static extern int salvo_sight(SafeHandle engine, byte[] request, UIntPtr size, out Reply reply);
        [DllImport(Library)] public static extern int salvo_estimate(SafeHandle engine, byte[] request, UIntPtr size, out Reply reply);
        [DllImport(Library)] public static extern int salvo_get_info(SafeHandle engine, byte[] request, UIntPtr size, out Reply reply);
        [DllImport(Library)] public static extern int salvo_play(SafeHandle match, byte[] request, UIntPtr size, out Reply reply);
    }
}
