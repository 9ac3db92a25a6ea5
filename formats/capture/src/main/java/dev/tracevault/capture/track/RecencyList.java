package dev.tracevault.capture.track;

import org.jspecify.annotations.Nullable;

/** Conversations in the order of their latest packets. A conversation is in one list at most. */
final class RecencyList {
    private @Nullable Conversation oldest;
    private @Nullable Conversation newest;
    private int size;

    static void unlink(Conversation conversation) {
        RecencyList list = conversation.list;
        if (list == null) {
            return;
        }
        if (conversation.older == null) {
            list.oldest = conversation.newer;
        } else {
            conversation.older.newer = conversation.newer;
        }
        if (conversation.newer == null) {
            list.newest = conversation.older;
        } else {
            conversation.newer.older = conversation.older;
        }
        list.size--;
        conversation.list = null;
    }

    /** Makes a conversation this list's newest, wherever it was. */
    void touch(Conversation conversation) {
        if (conversation == newest) {
            return;
        }
        unlink(conversation);
        conversation.list = this;
        conversation.older = newest;
        conversation.newer = null;
        if (newest == null) {
            oldest = conversation;
        } else {
            newest.newer = conversation;
        }
        newest = conversation;
        size++;
    }

    @Nullable
    Conversation oldest() {
        return oldest;
    }

    int size() {
        return size;
    }
}
