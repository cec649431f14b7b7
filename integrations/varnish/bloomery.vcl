# Stores an object only on its second request. Include this after your own vcl_backend_response.
import bloomery;

sub vcl_init {
    new requested = bloomery.window(objects = 1000000);
}

sub vcl_backend_response {
    # A pass stores nothing anyway, and a refresh replaces an object that has earned its place.
    if (!bereq.uncacheable && !requested.seen(bereq.hash) &&
        !bereq.is_bgfetch && !beresp.was_304) {
        set beresp.uncacheable = true;
        set beresp.ttl = 0s;
        set beresp.grace = 0s;
        set beresp.keep = 0s;
        return (deliver);
    }
}
