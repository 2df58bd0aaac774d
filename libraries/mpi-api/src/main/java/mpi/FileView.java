package mpi;

/** A view of a file in MPI-IO, which is not supported. */
public final class FileView {
    private final long disp;
    private final Datatype etype;
    private final Datatype filetype;
    private final String datarep;

    /** Makes a view. */
    public FileView(long disp, Datatype etype, Datatype filetype, String datarep) {
        this.disp = disp;
        this.etype = etype;
        this.filetype = filetype;
        this.datarep = datarep;
    }

    /** {@return the displacement} */
    public long getDisp() {
        return disp;
    }

    /** {@return the elementary datatype} */
    public Datatype getEType() {
        return etype;
    }

    /** {@return the file's datatype} */
    public Datatype getFileType() {
        return filetype;
    }

    /** {@return the data representation} */
    public String getDataRep() {
        return datarep;
    }
}
