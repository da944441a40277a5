// Passes text to and from the library with no garbage.

using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Text;

namespace Posse
{
    internal sealed class Text
    {
        /// <summary>By address. A squad keeps each name at one address for as long as it lives.</summary>
        private readonly Dictionary<long, string> names = new Dictionary<long, string>();
        private byte[] buffer = new byte[256];

        /// <summary>UTF-8 with a final zero, in an array of its own. Null stays null, for the library to judge.</summary>
        internal static byte[] Encoded(string text) => text == null ? null : Encoding.UTF8.GetBytes(Checked(text) + "\0");

        /// <summary>The same, in an array that the next call overwrites.</summary>
        internal byte[] Borrowed(string text)
        {
            if (text == null)
            {
                return null;
            }
            int most = Encoding.UTF8.GetMaxByteCount(Checked(text).Length) + 1;
            if (buffer.Length < most)
            {
                buffer = new byte[most];
            }
            buffer[Encoding.UTF8.GetBytes(text, 0, text.Length, buffer, 0)] = 0;
            return buffer;
        }

        /// <summary>Each name is made into a string once.</summary>
        internal string Decoded(IntPtr name)
        {
            string known = null;
            if (name != IntPtr.Zero && !names.TryGetValue(name.ToInt64(), out known))
            {
                known = FromUtf8(name);
                names.Add(name.ToInt64(), known);
            }
            return known;
        }

        /// <summary>.NET Standard 2.0 has no Marshal.PtrToStringUTF8.</summary>
        internal static string FromUtf8(IntPtr text)
        {
            int length = 0;
            while (Marshal.ReadByte(text, length) != 0) length++;
            var bytes = new byte[length];
            Marshal.Copy(text, bytes, 0, length);
            return Encoding.UTF8.GetString(bytes);
        }

        /// <summary>The library would stop reading at a zero, and lose the rest.</summary>
        private static string Checked(string text)
        {
            if (text.IndexOf('\0') >= 0)
            {
                throw new PosseException(Status.Invalid, "the text has a zero character");
            }
            return text;
        }
    }
}
