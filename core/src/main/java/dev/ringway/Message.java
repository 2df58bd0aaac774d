package dev.ringway;

/**
 * A message of bytes whose length the receiver did not know.
 *
 * @param source the rank that sent it
 * @param tag the tag that it was sent with
 * @param bytes its bytes, which are the receiver's to keep
 */
@SuppressWarnings("ArrayRecordComponent")
public record Message(int source, int tag, byte[] bytes) {}
