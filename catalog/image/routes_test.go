package image_test

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-containerregistry/pkg/authn"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/image"
	"github.com/bulkhead/bulkhead/internal/test/sourcetest"
)

// leadingTo returns a transport whose every connection goes to the reference's server.
func leadingTo(reference string) http.RoundTripper {
	return &http.Transport{DisableKeepAlives: true, DialContext: func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, hostOf(reference))
	}}
}

func TestCredentialsStayOffPlainHTTP(t *testing.T) {
	const private = "10.1.2.3:5000" // never dialled
	for name, test := range map[string]struct{ host, challenge string }{
		"basic":                  {private, `Basic realm="test"`},
		"bearer":                 {private, `Bearer realm="http://` + private + `/token"`},
		"a name like loopback's": {"registry.localhost:5000", `Basic realm="test"`},
		"a token from elsewhere": {"127.0.0.1:5000", `Bearer realm="http://tokens.invalid/token"`},
		"open":                   {private, ""},
	} {
		t.Run(name, func(t *testing.T) {
			var overheard atomic.Bool
			served, _ := publishBehind(t, catalogImage(cart), func(w http.ResponseWriter, r *http.Request) bool {
				_, password, _ := r.BasicAuth()
				known := password == "secret" || r.FormValue("refresh_token") == "secret" || r.Header.Get("Authorization") == "Bearer granted"
				if known {
					overheard.Store(true)
				}
				switch {
				case known && r.URL.Path == "/token":
					must(fmt.Fprint(w, `{"token":"granted"}`))
				case known || test.challenge == "":
					return false
				default:
					w.Header().Set("WWW-Authenticate", test.challenge)
					w.WriteHeader(http.StatusUnauthorized)
				}
				return true
			})
			write, reference := newHome(t), test.host+"/shop/catalog:v1"
			write("named.json", auths(test.host, "secret"))
			token := fmt.Appendf(nil, `{"auths":{%q:{"identitytoken":"secret"}}}`, test.host)
			for _, secrets := range [][][]byte{nil, {token}} {
				s := &image.Source{Reference: reference, Transport: leadingTo(served), PullSecrets: secrets}
				if test.challenge == "" {
					sourcetest.WantPackages(t, s, "cart")
				} else if _, err := s.Snapshot(t.Context()); !strings.Contains(fmt.Sprint(err), "not sent over plain HTTP") {
					t.Errorf("got %v", err)
				}
			}
			if overheard.Load() {
				t.Error("the credentials were sent in the clear")
			}
			write("registries.conf", fmt.Sprintf("[[registry]]\nlocation = %q\ninsecure = true\n", test.host))
			sourcetest.WantPackages(t, &image.Source{Reference: reference, Transport: leadingTo(served)}, "cart")
			if !overheard.Load() {
				t.Error("a registry that is marked insecure got no credentials")
			}
		})
	}
}

func TestOnlyPullSecrets(t *testing.T) {
	reference, dir := publishPrivately(t), t.TempDir()
	login := auths(hostOf(reference), "secret")
	newHome(t)(".docker/config.json", login)
	sourcetest.WantPackages(t, &image.Source{Reference: reference, CacheDir: dir}, "cart")
	for _, keychain := range []authn.Keychain{nil, authn.DefaultKeychain} {
		sourcetest.WantFailure(t, &image.Source{Reference: reference, CacheDir: dir, Keychain: keychain, OnlyPullSecrets: true}, catalog.ReasonUnreachable, "401")
	}
	sourcetest.WantPackages(t, &image.Source{Reference: reference, OnlyPullSecrets: true, PullSecrets: [][]byte{[]byte(login)}}, "cart")
}

func TestMirrors(t *testing.T) {
	origin, mirrored := publish(t, catalogImage(layer(pkg("configs/db.json", "db")))), catalogImage(cart)
	source, mirror, empty := hostOf(origin), hostOf(publish(t, mirrored)), hostOf(serve(t, newRegistry()))
	pinned := source + "/shop/catalog@" + must(mirrored.Digest()).String()
	with := func(reference string, mirrors ...image.Mirror) *image.Source {
		return &image.Source{Reference: reference, Mirrors: mirrors}
	}
	tags := func(source string, locations ...string) image.Mirror {
		return image.Mirror{Source: source, Locations: locations, ByTag: true}
	}
	digests := image.Mirror{Source: source + "/shop", Locations: []string{mirror + "/shop"}}

	sourcetest.WantPackages(t, with(origin, tags(source, "Not A Host", empty, mirror)), "cart")
	sourcetest.WantPackages(t, with(origin, tags(source, empty), tags(source, mirror)), "cart")
	sourcetest.WantPackages(t, with(origin, tags(source+"/shop/catalog", mirror+"/shop/catalog")), "cart")
	sourcetest.WantPackages(t, with(pinned, digests), "cart")
	sourcetest.WantPackages(t, with(origin, digests), "db")
	sourcetest.WantPackages(t, with(origin, tags(source, empty)), "db")
	sourcetest.WantPackages(t, with(origin, tags(source+"/sho", mirror+"/sho"), tags("127.0.0.1", mirror), tags("", mirror)), "db")
	sourcetest.WantPackages(t, with(origin, tags(source, mirror), tags(source+"/shop", empty+"/shop")), "db")
	sourcetest.WantFailure(t, with(pinned, tags(source, mirror)), catalog.ReasonUnreachable, "MANIFEST_UNKNOWN")

	digests.NeverContactSource = true
	sourcetest.WantPackages(t, with(pinned, digests), "cart")
	sourcetest.WantFailure(t, with(origin, digests), catalog.ReasonUnreachable, "never to contact it")
	wild := image.Mirror{Source: "*.example.invalid", Locations: []string{mirror}, ByTag: true, NeverContactSource: true}
	s := with("registry.example.invalid/shop/catalog:v1", wild)
	s.Transport = leadingTo(mirror)
	sourcetest.WantPackages(t, s, "cart")
}
