package image

import (
	"errors"
	"io/fs"
	"os"

	"github.com/google/go-containerregistry/pkg/authn"
	"go.podman.io/image/v5/pkg/docker/config"
	"go.podman.io/image/v5/types"
)

// savedLogins takes the first credentials for an image that it finds: in
// REGISTRY_AUTH_FILE, in the files that podman reads, or in Docker's store.
func savedLogins() authn.Keychain {
	return authn.NewMultiKeychain(authFiles{os.Getenv("REGISTRY_AUTH_FILE")}, authFiles{}, authn.DefaultKeychain)
}

// authFiles reads one file in the format of containers-auth.json or, if it has
// no path, the usual ones.
type authFiles struct{ path string }

func (a authFiles) Resolve(repository authn.Resource) (authn.Authenticator, error) {
	found, err := config.GetCredentials(&types.SystemContext{AuthFilePath: a.path}, canonicalHost(repository.String()))
	if err != nil && !errors.Is(err, fs.ErrPermission) { // /run/containers is often root's alone
		return nil, err
	}
	if found == (types.DockerAuthConfig{}) {
		return authn.Anonymous, nil
	}
	return authn.FromConfig(authn.AuthConfig{Username: found.Username, Password: found.Password, IdentityToken: found.IdentityToken}), nil
}
