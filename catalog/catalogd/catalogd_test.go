package catalogd_test

import (
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/catalogd"
	"github.com/bulkhead/bulkhead/internal/test/sourcetest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func serveCart(w http.ResponseWriter, _ *http.Request) {
	_, _ = io.WriteString(w, sourcetest.Package("cart"))
}

func TestURLForms(t *testing.T) {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /catalogs/shop/api/v1/all", serveCart)
	base := serve(t, mux.ServeHTTP) + "/catalogs/shop"
	for _, suffix := range []string{"", "/", "/api/v1/all", "/api/v1/all/", "?a=b"} {
		sourcetest.WantPackages(t, &catalogd.Source{URL: base + suffix}, "cart")
	}
}

func TestGzipAndCredentials(t *testing.T) {
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "secret" || r.FormValue("token") != "secret" || r.Header.Get("Accept-Encoding") != "gzip" {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		w.Header().Set("Content-Encoding", "gzip")
		zipped := gzip.NewWriter(w)
		_, _ = fmt.Fprintf(zipped, `%s{"schema":"long","line":%q}`, sourcetest.Package("cart"), strings.Repeat("x", 1<<20))
		_ = zipped.Close()
	})
	sourcetest.WantPackages(t, &catalogd.Source{URL: withSecrets(url)}, "cart")
}

func withSecrets(url string) string {
	return strings.Replace(url, "//", "//secret:secret@", 1) + "?token=secret"
}

func TestCallersClient(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(serveCart))
	defer server.Close()
	sourcetest.WantPackages(t, &catalogd.Source{URL: server.URL, Client: server.Client()}, "cart")
	sourcetest.WantFailure(t, &catalogd.Source{URL: server.URL}, catalog.ReasonUnreachable, "certificate")
}

func TestDefaultClientKeepsNoConnection(t *testing.T) {
	url := serve(t, serveCart)
	listening := goleak.IgnoreCurrent()
	sourcetest.WantPackages(t, &catalogd.Source{URL: url}, "cart")
	goleak.VerifyNone(t, listening)
}

func TestConditionalRequests(t *testing.T) {
	type edition struct {
		pkg           string
		modified, now int64 // seconds
		unchanged     bool
	}
	var current atomic.Pointer[edition]
	s := &catalogd.Source{URL: serve(t, func(w http.ResponseWriter, r *http.Request) {
		e := current.Load()
		w.Header().Set("Date", time.Unix(e.now, 0).UTC().Format(http.TimeFormat))
		http.ServeContent(w, r, "", time.Unix(e.modified, 0), strings.NewReader(sourcetest.Package(e.pkg)))
	})}
	var previous *catalog.Snapshot
	for _, e := range []edition{
		{"first", 10, 20, false},
		{"first", 10, 21, true},
		{"newer", 30, 30, false},
		{"in-the-same-second", 30, 31, false},
		{"in-the-same-second", 30, 32, true},
		{"rolled-back", 10, 33, false},
	} {
		current.Store(&e)
		snapshot := sourcetest.WantPackages(t, s, e.pkg)
		if reused := snapshot == previous; reused != e.unchanged {
			t.Errorf("%+v: snapshot reused = %t", e, reused)
		}
		previous = snapshot
	}
}

func TestFailures(t *testing.T) {
	refused := "http://" + sourcetest.Refused(t)
	answer := func(code int, body string, header ...string) string {
		return serve(t, func(w http.ResponseWriter, _ *http.Request) {
			if len(header) > 0 {
				w.Header().Set(header[0], header[1])
			}
			w.WriteHeader(code)
			_, _ = io.WriteString(w, body)
		})
	}
	endless := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		zipped := gzip.NewWriter(w)
		for err := error(nil); err == nil; {
			_, err = io.WriteString(zipped, `{"schema":"filler"}`)
		}
	})
	for name, test := range map[string]struct {
		url    string
		reason catalog.Reason
		text   string
	}{
		"refused":        {refused, catalog.ReasonUnreachable, refused + "/api/v1/all: dial tcp"},
		"not found":      {answer(404, "secret"), catalog.ReasonUnreachable, "not being served yet"},
		"server error":   {answer(500, "secret"), catalog.ReasonUnreachable, "500 Internal Server Error"},
		"part":           {answer(206, sourcetest.Package("cart")), catalog.ReasonUnreachable, "206"},
		"unasked 304":    {answer(304, ""), catalog.ReasonUnreachable, "304"},
		"cut off":        {answer(200, sourcetest.Package("cart"), "Content-Length", "9999"), catalog.ReasonUnreachable, "unexpected EOF"},
		"garbage":        {answer(200, "<html>Sign in</html>"), catalog.ReasonInvalidContent, "line 1"},
		"redirect":       {answer(302, "", "Location", withSecrets(refused)), catalog.ReasonUnreachable, "refused"},
		"bad redirect":   {answer(302, "", "Location", withSecrets(refused+"/%zz")), catalog.ReasonUnreachable, "Location"},
		"endless":        {endless, catalog.ReasonTooLarge, "limit of 100000 bytes"},
		"unparsable":     {refused + "/%zz", catalog.ReasonSpecInvalidError, "http(s)://"},
		"another scheme": {strings.Replace(refused, "http", "ftp", 1), catalog.ReasonSpecInvalidError, "http(s)://"},
	} {
		t.Run(name, func(t *testing.T) {
			sourcetest.WantFailure(t, &catalogd.Source{URL: withSecrets(test.url), Limits: catalog.Limits{CatalogBytes: 100_000}}, test.reason, test.text)
		})
	}
	sourcetest.WantFailure(t, &catalogd.Source{}, catalog.ReasonNoLocation, "no URL")
	for _, rest := range []string{"/secret@host", "#secret@host"} {
		sourcetest.WantFailure(t, &catalogd.Source{URL: refused + rest}, catalog.ReasonSpecInvalidError, "percent-encoded")
	}
}

func TestTransientFaultIsRetried(t *testing.T) {
	var requests atomic.Int32
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if requests.Add(1)%2 == 1 {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		serveCart(w, r)
	})
	sourcetest.WantPackages(t, &catalogd.Source{URL: url}, "cart")
	client := new(http.Client)
	defer client.CloseIdleConnections()
	sourcetest.WantPackages(t, &catalogd.Source{URL: url, Client: client}, "cart")
}

func TestEndOfBodyIsVerified(t *testing.T) {
	raw := func(response string) *catalogd.Source {
		return &catalogd.Source{URL: serve(t, func(w http.ResponseWriter, _ *http.Request) {
			conn, _, _ := http.NewResponseController(w).Hijack()
			_, _ = io.WriteString(conn, response)
			_ = conn.Close()
		})}
	}
	const ok, gzipped = "HTTP/1.1 200 OK\r\n", "Content-Encoding: gzip\r\n\r\n"
	cart := sourcetest.Package("cart")
	chunk := fmt.Sprintf("Transfer-Encoding: chunked\r\n\r\n%x\r\n%s\r\n", len(cart), cart)
	var zipped strings.Builder
	w := gzip.NewWriter(&zipped)
	_, _ = io.WriteString(w, cart)
	_ = w.Flush()
	unfinished := zipped.String()
	_ = w.Close()

	sourcetest.WantPackages(t, raw(ok+chunk+"0\r\n\r\n"), "cart")
	sourcetest.WantPackages(t, raw(ok+gzipped+zipped.String()), "cart")
	sourcetest.WantPackages(t, raw(ok+"Content-Length: 0\r\n\r\n"), "")
	for response, text := range map[string]string{
		ok + "\r\n" + cart:               "no length, chunks or gzip",
		"HTTP/1.0 200 OK\r\n\r\n" + cart: "no length, chunks or gzip",
		ok + chunk:                       "unexpected EOF",
		ok + gzipped + unfinished:        "unexpected EOF",
		ok + gzipped:                     "gzip header",
	} {
		sourcetest.WantFailure(t, raw(response), catalog.ReasonUnreachable, text)
	}
}

func TestOriginalObjects(t *testing.T) {
	content := sourcetest.Package("cart") + sourcetest.Foreign
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		http.ServeContent(w, r, "", time.Unix(10, 0), strings.NewReader(content))
	})
	sourcetest.WantObjects(t, &catalogd.Source{URL: url}, "", content)
}

func TestDeadline(t *testing.T) {
	stalled := serve(t, func(w http.ResponseWriter, r *http.Request) {
		serveCart(w, r)
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	})
	hung := sourcetest.Hung(t)
	for _, url := range []string{stalled, "http://" + hung, "https://" + hung} {
		sourcetest.WantFailure(t, sourcetest.Hurried(&catalogd.Source{URL: withSecrets(url)}), catalog.ReasonTimeout, url)
	}
}

func TestManifests(t *testing.T) {
	content := sourcetest.Package("bare") + sourcetest.WithObjects("cart", "kind: Service")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(content)) }))
	defer server.Close()
	s := sourcetest.Read(t, &catalogd.Source{URL: server.URL})
	sourcetest.WantManifests(t, s, "cart", nil, `[{"kind":"Service"}] <nil>`)
	sourcetest.WantManifests(t, s, "bare", nil, catalog.ErrNoManifests.Error())
}
