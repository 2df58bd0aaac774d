package mpi;

/** MPI-IO, which is not supported. A program that uses it compiles, and gets an exception when it opens a file. */
@SuppressWarnings("DoNotCallSuggester")
public final class File {
    /** Not supported. */
    public File(Comm comm, String filename, int amode) {
        throw MPIException.noFiles();
    }

    /** Not supported. */
    public File(Comm comm, String filename, int amode, Info info) {
        throw MPIException.noFiles();
    }

    /** Not supported. */
    public void close() {
        throw MPIException.noFiles();
    }

    /** Not supported. */
    public static void delete(String name) {
        throw MPIException.noFiles();
    }

    /** Not supported. */
    public static void delete(String name, Info info) {
        throw MPIException.noFiles();
    }

    /** Not supported. */
    public void setSize(long size) {
        throw MPIException.noFiles();
    }

    /** Not supported. */
    public void preallocate(long size) {
        throw MPIException.noFiles();
    }

    /** Not supported. */
    public long getSize() {
        throw MPIException.noFiles();
    }

    /** Not supported. */
    public Group getGroup() {
        throw MPIException.noFiles();
    }

    /** Not supported. */
    public int getAMode() {
        throw MPIException.noFiles();
    }

    /** Not supported. */
    public void setInfo(Info info) {
        throw MPIException.noFiles();
    }

    /** Not supported. */
    public Info getInfo() {
        throw MPIException.noFiles();
    }

    /** Not supported. */
    public void setView(long offset, Datatype type, Datatype fileType, String name) {
        throw MPIException.noFiles();
    }

    /** Not supported. */
    public void setView(long offset, Datatype type, Datatype fileType, String name, Info info) {
        throw MPIException.noFiles();
    }

    /** Not supported. */
    public FileView getView() {
        throw MPIException.noFiles();
    }

    /** Not supported. */
    public Status readAt(long offset, Object buf, int count, Datatype type) {
        throw MPIException.noFiles();
    }

    /** Not supported. */
    public Status readAtAll(long offset, Object buf, int count, Datatype type) {
        throw MPIException.noFiles();
    }

    /** Not supported. */
    public Status writeAt(long offset, Object buf, int count, Datatype type) {
        throw MPIException.noFiles();
    }

    /** Not supported. */
    public Status writeAtAll(long offset, Object buf, int count, Datatype type) {
        throw MPIException.noFiles();
    }

    /** Not supported. */
    public Request iReadAt(long offset, Object buf, int count, Datatype type) {
        throw MPIException.noFiles();
    }

    /** Not supported. */
    public Request iReadAtAll(long offset, Object buf, int count, Datatype type) {
        throw MPIException.noFiles();
    }

    /** Not supported. */
    public Request iWriteAt(long offset, Object buf, int count, Datatype type) {
        throw MPIException.noFiles();
    }

    /** Not supported. */
    public Request iWriteAtAll(long offset, Object buf, int count, Datatype type) {
        throw MPIException.noFiles();
    }

    /** Not supported. */
    public Status read(Object buf, int count, Datatype type) {
        throw MPIException.noFiles();
    }

    /** Not supported. */
    public Status readAll(Object buf, int count, Datatype type) {
        throw MPIException.noFiles();
    }

    /** Not supported. */
    public Status write(Object buf, int count, Datatype type) {
        throw MPIException.noFiles();
    }

    /** Not supported. */
    public Status writeAll(Object buf, int count, Datatype type) {
        throw MPIException.noFiles();
    }

    /** Not supported. */
    public Request iRead(Object buf, int count, Datatype type) {
        throw MPIException.noFiles();
    }

    /** Not supported. */
    public Request iReadAll(Object buf, int count, Datatype type) {
        throw MPIException.noFiles();
    }

    /** Not supported. */
    public Request iWrite(Object buf, int count, Datatype type) {
        throw MPIException.noFiles();
    }

    /** Not supported. */
    public Request iWriteAll(Object buf, int count, Datatype type) {
        throw MPIException.noFiles();
    }

    /** Not supported. */
    public void seek(long offset, int whence) {
        throw MPIException.noFiles();
    }

    /** Not supported. */
    public long getPosition() {
        throw MPIException.noFiles();
    }

    /** Not supported. */
    public long getByteOffset(long offset) {
        throw MPIException.noFiles();
    }

    /** Not supported. */
    public Status readShared(Object buf, int count, Datatype type) {
        throw MPIException.noFiles();
    }

    /** Not supported. */
    public Status writeShared(Object buf, int count, Datatype type) {
        throw MPIException.noFiles();
    }

    /** Not supported. */
    public Request iReadShared(Object buf, int count, Datatype type) {
        throw MPIException.noFiles();
    }

    /** Not supported. */
    public Request iWriteShared(Object buf, int count, Datatype type) {
        throw MPIException.noFiles();
    }

    /** Not supported. */
    public Status readOrdered(Object buf, int count, Datatype type) {
        throw MPIException.noFiles();
    }

    /** Not supported. */
    public Status writeOrdered(Object buf, int count, Datatype type) {
        throw MPIException.noFiles();
    }

    /** Not supported. */
    public void seekShared(long offset, int whence) {
        throw MPIException.noFiles();
    }

    /** Not supported. */
    public long getPositionShared() {
        throw MPIException.noFiles();
    }

    /** Not supported. */
    public void readAtAllBegin(long offset, Object buf, int count, Datatype type) {
        throw MPIException.noFiles();
    }

    /** Not supported. */
    public Status readAtAllEnd(Object buf) {
        throw MPIException.noFiles();
    }

    /** Not supported. */
    public void writeAtAllBegin(long offset, Object buf, int count, Datatype type) {
        throw MPIException.noFiles();
    }

    /** Not supported. */
    public Status writeAtAllEnd(Object buf) {
        throw MPIException.noFiles();
    }

    /** Not supported. */
    public void readAllBegin(Object buf, int count, Datatype type) {
        throw MPIException.noFiles();
    }

    /** Not supported. */
    public Status readAllEnd(Object buf) {
        throw MPIException.noFiles();
    }

    /** Not supported. */
    public void writeAllBegin(Object buf, int count, Datatype type) {
        throw MPIException.noFiles();
    }

    /** Not supported. */
    public Status writeAllEnd(Object buf) {
        throw MPIException.noFiles();
    }

    /** Not supported. */
    public void readOrderedBegin(Object buf, int count, Datatype type) {
        throw MPIException.noFiles();
    }

    /** Not supported. */
    public Status readOrderedEnd(Object buf) {
        throw MPIException.noFiles();
    }

    /** Not supported. */
    public void writeOrderedBegin(Object buf, int count, Datatype type) {
        throw MPIException.noFiles();
    }

    /** Not supported. */
    public Status writeOrderedEnd(Object buf) {
        throw MPIException.noFiles();
    }

    /** Not supported. */
    public int getTypeExtent(Datatype type) {
        throw MPIException.noFiles();
    }

    /** Not supported. */
    public void setAtomicity(boolean flag) {
        throw MPIException.noFiles();
    }

    /** Not supported. */
    public boolean getAtomicity() {
        throw MPIException.noFiles();
    }

    /** Not supported. */
    public void sync() {
        throw MPIException.noFiles();
    }

    /** Not supported. */
    public void setErrhandler(Errhandler errhandler) {
        throw MPIException.noFiles();
    }

    /** Not supported. */
    public Errhandler getErrhandler() {
        throw MPIException.noFiles();
    }

    /** Not supported. */
    public void callErrhandler(int errorCode) {
        throw MPIException.noFiles();
    }
}
