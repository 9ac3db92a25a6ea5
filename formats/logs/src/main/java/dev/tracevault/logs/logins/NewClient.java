package dev.tracevault.logs.logins;

import dev.tracevault.logs.format.Meaning;

/** A process of Dropbear's has begun to serve this client. Some of its later lines give no address. */
record NewClient(RemoteHost remoteHost) implements Meaning.Note {
    @Override
    public String cause() {
        return LoginNote.NO_ATTEMPT.cause();
    }

    @Override
    public boolean isLoss() {
        return false;
    }

    @Override
    public boolean affectsLaterLines() {
        return true;
    }
}
