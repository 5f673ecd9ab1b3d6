package image

import (
	"bytes"
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/internal/source"
	"github.com/bulkhead/bulkhead/internal/document"
)

// login is one entry of a pull secret.
type login struct {
	host        string // its labels may have wildcards
	prefix      string // of the repositories that it covers
	credentials authn.AuthConfig
}

// parsePullSecrets returns the entries, the most specific first.
func parsePullSecrets(secrets [][]byte) ([]login, error) {
	var logins []login
	for i, secret := range secrets {
		entries, err := decodePullSecret(secret)
		if err != nil { // it may quote the secret
			return nil, source.Errorf(catalog.ReasonSpecInvalidError,
				`pull secret %d of %d is not JSON of the form {"auths": {"HOST": {"auth": "USER:PASSWORD in base64"}}}`, i+1, len(secrets))
		}
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			logins = append(logins, newLogin(key, entries[key]))
		}
	}
	slices.SortStableFunc(logins, func(a, b login) int {
		return cmp.Or(cmp.Compare(len(b.prefix), len(a.prefix)), cmp.Compare(strings.Count(a.host, "*"), strings.Count(b.host, "*")))
	})
	return logins, nil
}

func decodePullSecret(secret []byte) (map[string]authn.AuthConfig, error) {
	var file struct {
		Auths jsontext.Value `json:"auths"`
		Rest  jsontext.Value `json:",embed"` // a .dockercfg has its entries at the top
	}
	if err := json.UnmarshalRead(document.Text(bytes.NewReader(secret)), &file, document.Caseless); err != nil {
		return nil, err
	}
	listed := file.Auths
	if listed == nil {
		listed = file.Rest
	}
	if listed == nil {
		return nil, nil
	}
	var entries map[string]authn.AuthConfig
	err := json.Unmarshal(listed, &entries, document.Caseless)
	return entries, err
}

// newLogin reads a key as the kubelet does: https://quay.io/v1/ means quay.io.
func newLogin(key string, credentials authn.AuthConfig) login {
	key = strings.TrimPrefix(strings.TrimPrefix(key, "https://"), "http://")
	host, prefix, _ := strings.Cut(canonicalHost(key+"/"), "/")
	prefix = strings.TrimPrefix(strings.TrimPrefix(prefix, "v1/"), "v2/")
	return login{host: host, prefix: strings.Trim(prefix, "/"), credentials: credentials}
}

func (l login) covers(repository name.Repository) bool {
	host, rest, _ := strings.Cut(canonicalHost(repository.Name()), "/")
	labels := strings.NewReplacer(".", "/", ":", "/:") // a wildcard spans neither a dot nor the port
	matched, _ := path.Match(labels.Replace(l.host), labels.Replace(host))
	return (matched || l.host == host) && within(rest, cmp.Or(l.prefix, "."))
}
