package dev.ringway.internal.support;

import java.io.IOException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads, writes and finds network addresses, without ever asking for a reverse lookup. */
public final class Addresses {
    private static final Pattern HOST_AND_PORT =
            Pattern.compile("\\[([^\\]]+)](?::([^:]*))?|([^:\\[\\]]+)(?::([^:]*))?|([0-9a-fA-F:.]+(?:%[\\w.-]+)?)");
    private static final Pattern BRIDGE = Pattern.compile("(docker|virbr|br-|cni|lxcbr|lxdbr|podman|flannel).*");

    private Addresses() {}

    /**
     * Reads {@code host}, {@code host:port}, {@code ::1}, {@code [::1]} or {@code [::1]:port}, without resolving it.
     */
    public static InetSocketAddress parse(String text, int defaultPort) {
        Matcher parts = HOST_AND_PORT.matcher(text.strip());
        if (!parts.matches() || text.strip().chars().anyMatch(c -> c == '/' || c == '@' || Character.isWhitespace(c))) {
            throw new IllegalArgumentException("expected a host name or address, such as node1, 10.0.0.1 or [::1]");
        }
        String host = Stream.of(parts.group(1), parts.group(3), parts.group(5))
                .filter(Objects::nonNull)
                .findFirst()
                .orElseThrow();
        String port = parts.group(2) != null ? parts.group(2) : parts.group(4);
        return InetSocketAddress.createUnresolved(host, port == null ? defaultPort : parsePort(port));
    }

    /** Reads one or more of those, with commas between them. */
    public static List<InetSocketAddress> parseList(String text, int defaultPort) {
        return Stream.of(text.strip().replaceFirst("(?<=.),$", "").split(",", -1))
                .map(one -> parse(one, defaultPort))
                .distinct()
                .toList();
    }

    public static int parsePort(String text) {
        int port = text.matches("[0-9]{1,5}") ? Integer.parseInt(text) : 0;
        if (port < 1 || port > 65535) {
            throw new IllegalArgumentException("expected a port from 1 to 65535");
        }
        return port;
    }

    public static String text(InetSocketAddress address) {
        String host = address.getHostString();
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + address.getPort();
    }

    /** Returns whether a host is loopback by its very name. A name that only resolves so, to 127.0.1.1 say, is not. */
    public static boolean namesLoopback(String host) {
        try {
            return host.equalsIgnoreCase("localhost")
                    || InetAddress.ofLiteral(host).isLoopbackAddress();
        } catch (IllegalArgumentException notALiteral) {
            return false;
        }
    }

    /** Returns whether a name resolves to an address of this host. */
    public static boolean isThisHost(String host) {
        try {
            for (InetAddress address : InetAddress.getAllByName(host)) {
                if (address.isLoopbackAddress() || NetworkInterface.getByInetAddress(address) != null) {
                    return true;
                }
            }
        } catch (IOException e) {
            Log.debug("cannot tell whether " + host + " is this host", e);
        }
        return false;
    }

    /** Returns the addresses at which other hosts might reach this one, with those of container bridges last. */
    public static List<InetAddress> ofThisHost() throws SocketException {
        List<NetworkInterface> usable = new ArrayList<>();
        for (NetworkInterface card : NetworkInterface.networkInterfaces().toList()) {
            if (card.isUp() && !card.isLoopback()) {
                usable.add(card);
            }
        }
        return usable.stream()
                .sorted(Comparator.comparing((NetworkInterface card) ->
                                BRIDGE.matcher(card.getName()).matches())
                        .thenComparing(NetworkInterface::getIndex))
                .flatMap(Addresses::addressesOf)
                .toList();
    }

    /** Returns the address of the interface that has a name or an address. */
    public static InetAddress ofInterface(String name) {
        try {
            List<NetworkInterface> cards = NetworkInterface.networkInterfaces().toList();
            return cards.stream()
                    .flatMap(card -> addressesOf(card)
                            .filter(address -> card.getName().equals(name) || isWrittenAs(address, name)))
                    .findFirst()
                    .orElseThrow(
                            () -> new IllegalArgumentException("no interface with an address matches; this host has "
                                    + cards.stream()
                                            .map(NetworkInterface::getName)
                                            .sorted()
                                            .toList()));
        } catch (SocketException e) {
            throw new IllegalArgumentException("cannot list this host's interfaces: " + e.getMessage(), e);
        }
    }

    private static boolean isWrittenAs(InetAddress address, String text) {
        try {
            return address.equals(InetAddress.ofLiteral(text));
        } catch (IllegalArgumentException notALiteral) {
            return false;
        }
    }

    private static Stream<InetAddress> addressesOf(NetworkInterface card) {
        return card.inetAddresses()
                .filter(address -> !(address instanceof Inet6Address && address.isLinkLocalAddress()))
                .sorted(Comparator.comparing(address -> address instanceof Inet6Address));
    }
}
