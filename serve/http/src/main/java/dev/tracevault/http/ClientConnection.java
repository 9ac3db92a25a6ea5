package dev.tracevault.http;

import io.javalin.http.Context;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.eclipse.jetty.io.EndPoint;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.util.BufferUtil;

/**
 * Tells whether a client still waits for its answer. Jetty does not read a connection while its request is handled, so
 * it would learn that the client had gone only on writing. Use it on the request's thread, once the body has been read.
 */
public final class ClientConnection {
    private final Context request;
    private final EndPoint endPoint;
    private final ByteBuffer discarded = BufferUtil.allocate(4096);

    public ClientConnection(Context request) {
        this.request = request;
        this.endPoint = Request.getBaseRequest(request.req()).getHttpChannel().getEndPoint();
    }

    /** Checks the connection without blocking. */
    public boolean isClosed() {
        try {
            BufferUtil.clear(discarded);
            int bytes = endPoint.fill(discarded);
            if (bytes > 0) {
                // These bytes were a pipelined request, which is now lost. The client sends it again if the server
                // closes the connection (RFC 9112, section 9.3.2).
                request.header("Connection", "close");
            }
            return bytes < 0;
        } catch (IOException reset) {
            return true;
        }
    }
}
