package dev.ringway.internal.bootstrap.store;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ringway.internal.support.Deadline;
import dev.ringway.internal.support.net.Credentials;
import dev.ringway.internal.support.net.Handshake;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.Arrays;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class StoreTest {
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

    private static StoreClient connect(StoreServer server, String token) throws IOException {
        return StoreClient.connect(
                new InetSocketAddress(
                        LOOPBACK.getHostAddress(), server.address().getPort()),
                token == null ? null : new Credentials(Credentials.ANY_JOB, token, null),
                Deadline.after(Duration.ofSeconds(30)));
    }

    @Test
    void waitsForAKeyAndGivesUp() throws IOException {
        try (StoreServer server = new StoreServer(LOOPBACK, 0, "secret", false);
                StoreClient client = connect(server, "secret")) {
            assertThat(client.await("key", Duration.ofMillis(20))).isEmpty();
            client.set("key", new byte[300_000]);
            assertThat(client.await("key", Duration.ofSeconds(30)).orElseThrow())
                    .hasSize(300_000);
            assertThat(client.add("count", 5) + client.add("count", -2)).isEqualTo(8);
        }
    }

    @Test
    void servesNobodyWithoutTheToken() throws IOException {
        try (StoreServer server = new StoreServer(LOOPBACK, 0, "secret", false);
                StoreClient plain = connect(server, null)) {
            assertThatThrownBy(() -> connect(server, "guess"))
                    .isInstanceOf(Handshake.Rejection.class)
                    .hasMessageContaining("RINGWAY_TOKEN");
            assertThatThrownBy(() -> plain.add("count", 1)).isInstanceOf(IOException.class);
        }
    }

    /** Sends its own store damaged requests and handshakes. A client that was there before must not notice. */
    @Test
    void survivesSeededNoise() throws IOException {
        SplittableRandom random = new SplittableRandom(1);
        try (StoreServer server = new StoreServer(LOOPBACK, 0, "secret", true);
                StoreClient client = connect(server, "secret")) {
            for (int round = 1; round <= Integer.getInteger("ringway.seeds", 1500); round++) {
                try (Socket socket = new Socket(LOOPBACK, server.address().getPort())) {
                    socket.setSoTimeout(30_000);
                    socket.getOutputStream().write(noise(random));
                    socket.shutdownOutput();
                    socket.getInputStream().readAllBytes();
                } catch (SocketException hungUpOn) {
                    assertThat(hungUpOn).isNotInstanceOf(ConnectException.class);
                }
                assertThat(client.add("rounds", 1)).isEqualTo(round);
            }
        }
    }

    private static byte[] noise(SplittableRandom random) {
        ByteBuffer bytes = ByteBuffer.allocate(1024);
        if (random.nextInt(4) == 0) {
            bytes.put("RWAY".getBytes(US_ASCII)).putInt(Handshake.VERSION);
            random.longs(random.nextInt(12)).forEach(bytes::putLong);
        } else {
            bytes.order(ByteOrder.LITTLE_ENDIAN).put((byte) 0).putInt(Opcode.MAGIC);
            for (int requests = 0; requests < 6; requests++) {
                Opcode opcode = Opcode.values()[random.nextInt(1, Opcode.values().length)];
                bytes.put((byte) opcode.ordinal());
                opcode.fields.chars().forEach(field -> {
                    switch (field) {
                        case 'i' -> bytes.putInt(1);
                        case '*', 'l' -> bytes.putLong(1);
                        default -> bytes.putLong(1).put((byte) random.nextInt('0', '4'));
                    }
                });
            }
        }
        byte[] noise = Arrays.copyOf(bytes.array(), bytes.position());
        random.ints(random.nextInt(3), 0, noise.length).forEach(at -> noise[at] = (byte) random.nextInt());
        return noise;
    }
}
