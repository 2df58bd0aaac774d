package dev.ringway.arrays;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ringway.DataType;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * What precedes the elements in a {@code .npy} file.
 *
 * <pre>
 * 0x93 "NUMPY" | major, minor | length, little-endian: 2 bytes in version 1, else 4 | a Python dictionary, padded
 * </pre>
 *
 * @param dataStart the position of the first element
 */
record NpyHeader(DataType type, ByteOrder order, boolean fortran, List<Long> shape, long dataStart) {
    private static final String MAGIC = "\u0093NUMPY";
    private static final int MAX_BYTES = 1 << 20;
    private static final int ALIGNMENT = 64;
    private static final Map<String, DataType> TYPES = Map.of(
            "f4", DataType.FLOAT32, "f8", DataType.FLOAT64, "c8", DataType.COMPLEX64, "c16", DataType.COMPLEX128);

    /** Reads a header, and checks that the file holds all that it announces. */
    static NpyHeader read(NpySource file) throws IOException {
        ByteBuffer start = bytesAt(file, 0, (int) Math.min(file.size(), 12));
        String opening = ISO_8859_1.decode(start.duplicate()).toString();
        if (opening.isEmpty() || !(opening.startsWith(MAGIC) || MAGIC.startsWith(opening))) {
            throw new IOException(whatElse(opening));
        }
        requireSize(file, 12, "its header");
        int major = Byte.toUnsignedInt(start.get(6));
        if (major < 1 || major > 3 || start.get(7) != 0) {
            throw new IOException("it has .npy version " + major + "." + Byte.toUnsignedInt(start.get(7))
                    + ", and only 1.0, 2.0 and 3.0 are known");
        }
        long length = major == 1 ? Short.toUnsignedInt(start.getShort(8)) : Integer.toUnsignedLong(start.getInt(8));
        int first = major == 1 ? 10 : 12;
        if (length > MAX_BYTES) {
            throw new IOException("its header claims " + length + " bytes, and the limit is " + MAX_BYTES);
        }
        requireSize(file, first + length, "its header");
        NpyHeader header = parse(
                (major == 3 ? UTF_8 : ISO_8859_1)
                        .decode(bytesAt(file, first, (int) length))
                        .toString(),
                first + length);
        requireSize(file, header.end(), "its " + header.type + " array of shape " + header.shape);
        return header;
    }

    private static String whatElse(String text) {
        if (text.startsWith("\u001f\u008b")) {
            return "it is compressed by gzip; gunzip it first";
        }
        return text.isEmpty()
                ? "it is empty"
                : "it is not a .npy file, as it does not start with \\x93NUMPY; write it with numpy.save";
    }

    private static void requireSize(NpySource file, long needed, String what) throws IOException {
        if (file.size() < needed) {
            throw new IOException(
                    "it is truncated: it has " + file.size() + " bytes, and " + what + " needs " + needed);
        }
    }

    private static ByteBuffer bytesAt(NpySource file, long position, int count) throws IOException {
        ByteBuffer bytes = ByteBuffer.allocate(count).order(ByteOrder.LITTLE_ENDIAN);
        file.read(bytes, position);
        return bytes.flip();
    }

    private static NpyHeader parse(String text, long dataStart) throws IOException {
        String descr = valueOf("descr", "['\"][^'\"]*['\"]|\\[", text);
        if (descr.equals("[")) {
            throw new IOException("it holds a structured array; save one field at a time");
        }
        String name = descr.substring(1, descr.length() - 1);
        DataType type = TYPES.get(name.replaceFirst("^[<>=|]", ""));
        if (type == null) {
            throw new IOException(
                    "its type '" + name + "' is not float32, float64, complex64 or complex128; convert it with astype");
        }
        ByteOrder order = switch (name.charAt(0)) {
            case '<' -> ByteOrder.LITTLE_ENDIAN;
            case '>' -> ByteOrder.BIG_ENDIAN;
            default -> ByteOrder.nativeOrder();
        };
        boolean fortran = valueOf("fortran_order", "True|False", text).equals("True");
        // Python 2 wrote an L after a long.
        String tuple = valueOf("shape", "\\(\\s*(?:\\d{1,18}L?\\s*(?:,\\s*|(?=\\)))){0,64}\\)", text);
        List<Long> shape = Pattern.compile("\\d+")
                .matcher(tuple)
                .results()
                .map(digits -> Long.valueOf(digits.group()))
                .toList();
        // A transfer in text mode lengthens the line end, and would shift every element.
        if (!text.stripTrailing().endsWith("}") || text.endsWith("\r")) {
            throw malformed("does not end where its length says; was the file copied as text?", text);
        }
        return new NpyHeader(type, order, fortran, shape, dataStart);
    }

    private static String valueOf(String key, String pattern, String text) throws IOException {
        Matcher entry = Pattern.compile("['\"]" + key + "['\"]\\s*:\\s*(" + pattern + ")")
                .matcher(text);
        if (!entry.find()) {
            throw malformed("has no valid '" + key + "'.", text);
        }
        return entry.group(1);
    }

    private static IOException malformed(String problem, String text) {
        String shown = text.strip().replaceAll("\\p{Cntrl}", "?");
        return new IOException(
                "its header " + problem + " It reads: " + shown.substring(0, Math.min(shown.length(), 200)));
    }

    /** Returns the position after the last element. */
    long end() throws IOException {
        try {
            return Math.addExact(dataStart, shape.stream().reduce((long) type.byteSize(), Math::multiplyExact));
        } catch (ArithmeticException e) {
            throw new IOException("its shape " + shape + " is larger than any file", e);
        }
    }

    long[] extents() {
        return shape.stream().mapToLong(Long::longValue).toArray();
    }

    /** Returns the header for an array, in version 1, row-major order and this machine's byte order. */
    static ByteBuffer bytesFor(Layout layout) {
        String code = (layout.type().isComplex() ? "c" : "f") + layout.type().byteSize();
        String shape = Arrays.stream(layout.shape()).mapToObj(Long::toString).collect(Collectors.joining(", "));
        String text = "{'descr': '%s%s', 'fortran_order': False, 'shape': (%s%s), }"
                .formatted(
                        ByteOrder.nativeOrder() == ByteOrder.BIG_ENDIAN ? ">" : "<",
                        code,
                        shape,
                        layout.dimensions() == 1 ? "," : "");
        String padded = text + " ".repeat(Math.floorMod(-(10 + text.length() + 1), ALIGNMENT)) + "\n";
        return ByteBuffer.allocate(10 + padded.length())
                .order(ByteOrder.LITTLE_ENDIAN)
                .put(MAGIC.getBytes(ISO_8859_1))
                .put(new byte[] {1, 0})
                .putShort((short) padded.length())
                .put(padded.getBytes(ISO_8859_1))
                .flip();
    }
}
