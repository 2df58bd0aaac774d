package dev.ringway.protocol;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ringway.Buffer;
import dev.ringway.internal.bootstrap.rendezvous.Invitation;
import dev.ringway.internal.config.Settings;
import dev.ringway.internal.health.control.ControlMessage;
import dev.ringway.internal.health.control.MessageFraming;
import dev.ringway.internal.health.control.SampleMessages;
import dev.ringway.internal.memory.HostBuffer;
import dev.ringway.internal.memory.SharedFile;
import dev.ringway.internal.memory.SharedFolder;
import dev.ringway.internal.spi.Lane;
import dev.ringway.internal.spi.Transport;
import dev.ringway.internal.support.ByteStream;
import dev.ringway.internal.transport.shm.ShmTransport;
import dev.ringway.internal.transport.tcp.TcpTransport;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Describes the bytes of each control message, of the invitation, and of frames in shared memory and on TCP. */
final class WireFormats {
    private static final InetAddress LOOPBACK = InetAddress.ofLiteral("127.0.0.1");
    private static final Transport.Peer PEER = new Transport.Peer(1, true, 2);

    private WireFormats() {}

    static List<String> describe(Path folder) throws IOException {
        List<String> lines = new ArrayList<>();
        for (ControlMessage message : SampleMessages.ALL) {
            Object kind = message instanceof ControlMessage.Envelope envelope ? envelope.message() : message;
            lines.add(kind.getClass().getSimpleName() + " "
                    + hex(MessageFraming.of(message).array()));
        }
        lines.add("invitation " + hex(new Invitation(1, "token", "host", List.of(LOOPBACK), 2).toBytes()));
        lines.add("shared settings " + Settings.of(Map.of()).shared(""));
        lines.add("tcp frame " + tcpFrame());
        lines.addAll(ringWords(folder));
        return lines;
    }

    private static String hex(byte[] bytes) {
        return HexFormat.of().formatHex(bytes);
    }

    private static HostBuffer counting(int longs) {
        return (HostBuffer) Buffer.of(LongStream.rangeClosed(1, longs).toArray());
    }

    private static String tcpFrame() throws IOException {
        try (ServerSocketChannel listener = ServerSocketChannel.open().bind(new InetSocketAddress(LOOPBACK, 0));
                SocketChannel socket = SocketChannel.open(listener.getLocalAddress());
                SocketChannel other = listener.accept()) {
            socket.configureBlocking(false);
            try (Lane lane = new TcpTransport().offer(PEER).complete(new byte[0], () -> ByteStream.of(socket))) {
                lane.send(0x1234, counting(2), 0, 16, Lane.CopyMode.COPY);
            }
            return hex(other.socket().getInputStream().readAllBytes());
        }
    }

    /** Returns the offset and value of each word in a lane's file that some frames in both directions have set. */
    private static List<String> ringWords(Path folder) throws IOException {
        Transport transport = new ShmTransport(new SharedFolder(folder), false);
        Transport.PendingLane offer = transport.offer(PEER);
        Transport.PendingLane answer = transport.accept(PEER, offer.parameters());
        ByteBuffer parameters = ByteBuffer.wrap(offer.parameters());
        SharedFile.Handle handle = new SharedFile.Handle(
                parameters.getLong(), parameters.getInt(), parameters.getLong(), parameters.getLong());
        try (SharedFile file = SharedFile.open(handle);
                Lane lower = offer.complete(answer.parameters(), () -> null);
                Lane upper = answer.complete(offer.parameters(), () -> null)) {
            for (int longs : new int[] {0, 6, 7}) {
                lower.send(0x100 + longs, counting(longs), 0, 8L * longs, Lane.CopyMode.COPY);
                assertThat(upper.poll()).isTrue();
                upper.consume(upper.available());
            }
            upper.send(0x200, counting(1), 0, 8, Lane.CopyMode.COPY);
            long[] words = file.body().toArray(JAVA_LONG);
            return IntStream.range(0, words.length)
                    .filter(i -> words[i] != 0)
                    .mapToObj(i -> "shm word at " + 8 * i + " " + Long.toHexString(words[i]))
                    .toList();
        }
    }
}
