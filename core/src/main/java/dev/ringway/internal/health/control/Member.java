package dev.ringway.internal.health.control;

import dev.ringway.internal.support.Host;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.security.SecureRandom;

/**
 * One process of a job, as the others know it.
 *
 * @param address where it listens
 * @param incarnation a random number that tells it from any earlier or later process with the same address or rank
 * @param firstRank its rank in the job's first group, or {@link #LATE}
 * @param cpus the CPUs that it may run on
 * @param processors how many of them it may keep busy
 */
public record Member(
        InetSocketAddress address, long incarnation, int firstRank, Host host, long pid, String cpus, int processors) {
    /** The first rank of a member that joined a running job. */
    public static final int LATE = -1;
    /** Describes this process as a new incarnation. */
    public static Member of(InetSocketAddress address, int firstRank, Host host) {
        String cpus = Host.cpus();
        return new Member(
                address,
                new SecureRandom().nextLong(),
                firstRank,
                host,
                ProcessHandle.current().pid(),
                cpus,
                Host.countCpus(cpus));
    }

    /** Replaces a loopback address by the one at which this process reached whoever told of the member. */
    public Member seenVia(InetAddress teller) {
        return address.getAddress().isLoopbackAddress()
                ? new Member(
                        new InetSocketAddress(teller, address.getPort()),
                        incarnation,
                        firstRank,
                        host,
                        pid,
                        cpus,
                        processors)
                : this;
    }

    /** Returns what the job's output and its launcher call it. */
    public String nameInJob() {
        return firstRank == LATE ? "the late " + this : "rank " + firstRank;
    }

    public boolean sharesHostWith(Member other) {
        return host.id().equals(other.host.id());
    }

    @Override
    public String toString() {
        return "pid " + pid + " on " + host.name();
    }
}
