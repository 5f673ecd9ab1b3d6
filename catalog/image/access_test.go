package image_test

import (
	"encoding/base64"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/authn"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/image"
	"github.com/bulkhead/bulkhead/internal/test/sourcetest"
)

// newHome returns a function that writes a file into a new, isolated home.
func newHome(t *testing.T) (write func(name, content string)) {
	dir := t.TempDir()
	isolate(dir, t.Setenv)
	return func(name, content string) {
		check(os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		check(os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
}

func hostOf(reference string) string { return strings.TrimSuffix(reference, "/shop/catalog:v1") }

// publishPrivately returns a reference that needs the password "secret".
func publishPrivately(t *testing.T) string {
	reference, _ := publishBehind(t, catalogImage(cart), func(w http.ResponseWriter, r *http.Request) bool {
		if _, password, _ := r.BasicAuth(); password == "secret" {
			return false
		}
		w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
		w.WriteHeader(http.StatusUnauthorized)
		return true
	})
	return reference
}

func entry(key, password string) string {
	return fmt.Sprintf(`{%q:{"auth":%q}}`, key, base64.StdEncoding.EncodeToString([]byte("me:"+password)))
}

func auths(key, password string) string { return `{"auths":` + entry(key, password) + `}` }

func TestCredentialFilesInOrder(t *testing.T) {
	reference := publishPrivately(t)
	host := hostOf(reference)
	files := []string{"named.json", "containers/auth.json", ".config/containers/auth.json", ".docker/config.json"}
	for i, name := range files {
		t.Run(name, func(t *testing.T) {
			write := newHome(t)
			for _, earlier := range files[:i] {
				write(earlier, auths("elsewhere.invalid", "wrong"))
			}
			for _, later := range files[i+1:] {
				write(later, auths(host, "wrong"))
			}
			sourcetest.WantFailure(t, &image.Source{Reference: reference}, catalog.ReasonUnreachable, "401")
			write(name, auths(host, "secret"))
			sourcetest.WantPackages(t, &image.Source{Reference: reference}, "cart")
			sourcetest.WantFailure(t, &image.Source{Reference: reference, Keychain: authn.NewMultiKeychain()}, catalog.ReasonUnreachable, "401")
		})
	}
}

func TestCredentialFileForms(t *testing.T) {
	reference, write := publishPrivately(t), newHome(t)
	write(".docker/config.json", fmt.Sprintf(`{"auths":{%q:{"username":"me","password":"secret"}}}`, hostOf(reference)))
	sourcetest.WantPackages(t, &image.Source{Reference: reference}, "cart")

	write(".docker/config.json", "{}")
	write("named.json", auths(hostOf(reference)+"/shop", "secret"))
	sourcetest.WantPackages(t, &image.Source{Reference: reference}, "cart")

	write("named.json", `{"auths": secret}`)
	sourcetest.WantFailure(t, &image.Source{Reference: reference}, catalog.ReasonUnreachable, "named.json")
}

func TestPullSecrets(t *testing.T) {
	reference := publishPrivately(t)
	host := hostOf(reference)
	with := func(secrets ...string) *image.Source {
		s := &image.Source{Reference: reference}
		for _, secret := range secrets {
			s.PullSecrets = append(s.PullSecrets, []byte(secret))
		}
		return s
	}
	for _, secret := range []string{
		auths(host, "secret"), entry(host, "secret"), "\ufeff" + auths(host, "secret") + "\r\n",
		auths("https://"+host+"/v1/", "secret"), auths(host+"/shop", "secret"), auths(host+"/shop/catalog", "secret"),
		auths(strings.Replace(host, "127", "*", 1), "secret"),
		fmt.Sprintf(`{"auths":{%q:{"username":"me","password":"secret","email":"me@example.com"}},"HttpHeaders":{}}`, host),
	} {
		sourcetest.WantPackages(t, with("{}", auths(host, "expired"), secret), "cart")
	}
	for _, key := range []string{host + "/other", host + "/sho", "127.0.0.1", "*", "*.0.0.*", "elsewhere.invalid"} {
		sourcetest.WantFailure(t, with(auths(key, "secret")), catalog.ReasonUnreachable, "401")
	}
	for _, secret := range []string{"", "secret", `{"auths":{"host":{"auth":"secret"}}}`, `{"auths":["secret"]}`} {
		_, err := with("{}", secret).Snapshot(t.Context())
		if catalog.ReasonOf(err) != catalog.ReasonSpecInvalidError || !strings.Contains(err.Error(), "pull secret 2 of 2 is not JSON") {
			t.Errorf("%s: got %v", secret, err)
		}
	}

	if _, err := with(auths(host, "expired")).Snapshot(t.Context()); !strings.Contains(fmt.Sprint(err), "with the pull secret: ") {
		t.Errorf("the error does not say that the pull secret was refused: %v", err)
	}
	newHome(t)("named.json", auths(host, "secret"))
	sourcetest.WantPackages(t, with(auths(host, "expired")), "cart")
}

func TestRegistriesConf(t *testing.T) {
	write := newHome(t)
	origin := publish(t, catalogImage(layer(pkg("configs/db.json", "db"))))
	mirror, empty, dead := hostOf(publishPrivately(t)), hostOf(serve(t, newRegistry())), sourcetest.Refused(t)
	configure := func(settings string, mirrors ...string) *image.Source {
		conf := fmt.Appendf(nil, "[[registry]]\nlocation = %q\n%s\n", hostOf(origin), settings)
		for _, location := range mirrors {
			conf = fmt.Appendf(conf, "[[registry.mirror]]\nlocation = %q\n", location)
		}
		write("registries.conf", string(conf))
		return &image.Source{Reference: origin, PullSecrets: [][]byte{[]byte(auths(mirror, "secret"))}}
	}
	sourcetest.WantPackages(t, configure("", dead, empty, mirror), "cart")
	sourcetest.WantPackages(t, configure("", dead, empty), "db")
	sourcetest.WantPackages(t, configure("mirror-by-digest-only = true", mirror), "db")
	sourcetest.WantPackages(t, configure("blocked = true", mirror), "cart")
	sourcetest.WantFailure(t, configure("blocked = true"), catalog.ReasonUnreachable, "registries.conf blocks it")
	sourcetest.WantFailure(t, configure("blocked = true", empty), catalog.ReasonUnreachable, "mirror "+empty+"/shop/catalog: ")
	sourcetest.WantFailure(t, configure("blocked = maybe"), catalog.ReasonUnreachable, "line 3")
}

func TestInsecureRegistry(t *testing.T) {
	write, backend := newHome(t), newRegistry()
	push(serve(t, backend), catalogImage(cart))
	server := httptest.NewUnstartedServer(backend)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	host := server.Listener.Addr().String()
	s := &image.Source{Reference: host + "/shop/catalog:v1"}
	sourcetest.WantFailure(t, s, catalog.ReasonUnreachable, "certificate")
	write("registries.conf", fmt.Sprintf("[[registry]]\nlocation = %q\ninsecure = true\n", host))
	sourcetest.WantPackages(t, s, "cart")
}
