import dev.ringway.Buffer;
import dev.ringway.DataType;
import dev.ringway.Group;
import dev.ringway.GroupConfig;
import dev.ringway.ReduceOp;
import java.lang.foreign.Arena;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.util.Arrays;
import java.util.List;
import javax.crypto.Cipher;
import javax.crypto.KeyGenerator;
import javax.crypto.SecretKey;
import javax.crypto.spec.GCMParameterSpec;

/**
 * Times allreduce over TLS against what the plain socket and the JDK's cipher allow together: {@code ./ringway run -n 2
 * --master 127.0.0.1:29500 bench/Encryption.java}.
 *
 * <p>On 2 ranks, each encrypts and decrypts as many bytes as its buffer has. The bound is the time of the plain call
 * plus that of AES-256-GCM on so many bytes, in arrays that stay in cache and in TLS's records of 16 KiB. The three
 * take turns, and a figure is the median of the slower rank's times.
 */
public class Encryption {
    private static final int RECORD = 16 << 10;
    private static final int TURNS = 15;

    private final Cipher encrypter = Cipher.getInstance("AES/GCM/NoPadding");
    private final Cipher decrypter = Cipher.getInstance("AES/GCM/NoPadding");
    private final SecretKey key = KeyGenerator.getInstance("AES").generateKey();
    private final byte[] clear = new byte[RECORD];
    private final byte[] sealed = new byte[RECORD + 16];
    private long records;

    private Encryption() throws GeneralSecurityException {}

    public static void main(String[] arguments) throws GeneralSecurityException {
        GroupConfig tcp = GroupConfig.fromEnvironment().withTransports("tcp");
        Encryption cipher = new Encryption();
        try (Group plain = Group.join(tcp);
                Group secure = Group.join(tcp.withTls(true)
                        .withMaster("127.0.0.1", Integer.parseInt(tcp.settings().get("MASTER_PORT")) + 1))) {
            // The first size only warms the JIT compiler up.
            List<Integer> sizes = List.of(256, 1, 16, 64);
            for (int mebibytes : sizes) {
                int bytes = mebibytes << 20;
                int calls = Math.ceilDiv(64, mebibytes);
                Buffer in = Buffer.of(Arena.ofAuto().allocate(bytes, 64), DataType.FLOAT32);
                Buffer out = Buffer.of(Arena.ofAuto().allocate(bytes, 64), DataType.FLOAT32);
                double[][] micros = new double[3][TURNS];
                for (int turn = 0; turn < TURNS; turn++) {
                    micros[0][turn] = time(plain, calls, () -> plain.allReduce(in, out, ReduceOp.SUM));
                    micros[1][turn] = time(plain, calls, () -> cipher.roundTrip(bytes));
                    micros[2][turn] = time(plain, calls, () -> secure.allReduce(in, out, ReduceOp.SUM));
                }
                double[] medians = Arrays.stream(micros)
                        .mapToDouble(times -> Arrays.stream(times).sorted().toArray()[TURNS / 2])
                        .toArray();
                if (plain.rank() == 0 && mebibytes != sizes.getFirst()) {
                    System.out.printf(
                            "%d MiB: plain %.0f µs, AES-GCM %.0f µs, TLS %.0f µs, ratio %.2f%n",
                            mebibytes, medians[0], medians[1], medians[2], (medians[0] + medians[1]) / medians[2]);
                }
            }
        }
    }

    private static double time(Group group, int calls, Runnable call) {
        group.barrier();
        long start = System.nanoTime();
        for (int i = 0; i < calls; i++) {
            call.run();
        }
        return group.allReduce((System.nanoTime() - start) / 1e3 / calls, ReduceOp.MAX);
    }

    private void roundTrip(int bytes) {
        try {
            for (int done = 0; done < bytes; done += RECORD) {
                GCMParameterSpec nonce = new GCMParameterSpec(
                        128, ByteBuffer.allocate(12).putLong(records++).array());
                encrypter.init(Cipher.ENCRYPT_MODE, key, nonce);
                encrypter.doFinal(clear, 0, RECORD, sealed);
                decrypter.init(Cipher.DECRYPT_MODE, key, nonce);
                decrypter.doFinal(sealed, 0, sealed.length, clear);
            }
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }
}
