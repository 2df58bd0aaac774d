package dev.ringway.internal.bootstrap.rendezvous;

import dev.ringway.Rendezvous;
import dev.ringway.internal.support.ClearTextRendezvous;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;

/** Carries the invitation through a {@link Rendezvous} that the program supplies. */
record ProgramChannel(Rendezvous rendezvous, boolean usesTls) implements InvitationChannel {
    @Override
    public void publish(byte[] invitation) throws IOException {
        rendezvous.publish(invitation);
    }

    @Override
    public Optional<byte[]> fetch(Duration limit) throws IOException {
        return rendezvous.fetch(limit);
    }

    @Override
    public boolean canPublishAgain() {
        return false;
    }

    @Override
    public boolean keepsInvitation() {
        return true;
    }

    @Override
    public boolean isPrivate() {
        return !(usesTls && rendezvous instanceof ClearTextRendezvous);
    }

    @Override
    public String toString() {
        return "the program's rendezvous";
    }
}
