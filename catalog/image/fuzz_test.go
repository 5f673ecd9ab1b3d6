package image

import (
	"archive/tar"
	"bytes"
	"io"
	"io/fs"
	"maps"
	"path"
	"strconv"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
)

// plainImage and plainLayer have only the methods that extract calls.
type plainImage struct {
	v1.Image
	layers []v1.Layer
}

func (i plainImage) Layers() ([]v1.Layer, error) { return i.layers, nil }

type plainLayer struct {
	v1.Layer
	archive []byte
}

func (l plainLayer) Uncompressed() (io.ReadCloser, error) {
	return io.NopCloser(bytes.NewReader(l.archive)), nil
}

// unpacked writes layers, and applies each entry as a container runtime would.
type unpacked struct {
	image   plainImage
	archive bytes.Buffer
	files   map[string]string
	fresh   map[string]bool // written by the present layer
}

func (u *unpacked) write(name string, kind byte, content string) {
	w := tar.NewWriter(&u.archive)
	_ = w.WriteHeader(&tar.Header{Name: name, Typeflag: kind, Size: int64(len(content))})
	_, _ = io.WriteString(w, content)
	_ = w.Flush()
}

func (u *unpacked) folder(name string) {
	if name != "." {
		u.folder(path.Dir(name))
		u.write(name, tar.TypeDir, "")
		delete(u.files, name)
	}
}

func (u *unpacked) file(name, content string) {
	u.folder(path.Dir(name))
	u.write(name, tar.TypeReg, content)
	maps.DeleteFunc(u.files, func(file, _ string) bool { return within(file, name) })
	u.files[name], u.fresh[name] = content, true
}

func (u *unpacked) whiteout(name string) {
	u.folder(path.Dir(name))
	u.write(path.Dir(name)+"/.wh."+path.Base(name), tar.TypeReg, "")
	maps.DeleteFunc(u.files, func(file, _ string) bool { return within(file, name) && !u.fresh[file] })
}

func (u *unpacked) endLayer() {
	u.image.layers = append(u.image.layers, plainLayer{archive: bytes.Clone(u.archive.Bytes())})
	u.archive.Reset()
	clear(u.fresh)
}

// FuzzExtract compares reading layers from the top with applying them from the bottom.
func FuzzExtract(f *testing.F) {
	f.Add([]byte{0, 4, 3, 0, 8, 3, 6, 13, 12, 2, 4, 4})
	f.Fuzz(func(t *testing.T, steps []byte) {
		names := []string{"c/a", "c/a/b", "c/a/b/d", "c/e", "other"}
		u := unpacked{files: map[string]string{}, fresh: map[string]bool{}}
		for i, step := range steps {
			switch name := names[int(step/4)%len(names)]; step % 4 {
			case 0:
				u.file(name, strconv.Itoa(i))
			case 1:
				u.folder(name)
			case 2:
				u.whiteout(name)
			default:
				u.endLayer()
			}
		}
		u.folder("c")
		u.endLayer()
		delete(u.files, "other")

		zipped, err := extract(u.image, "c", new(Source).bounds())
		if err != nil {
			t.Fatal(err)
		}
		folder, err := openArchive(zipped)
		if err != nil {
			t.Fatal(err)
		}
		got := map[string]string{}
		err = fs.WalkDir(folder, "c", func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			content, err := fs.ReadFile(folder, name)
			got[name] = string(content)
			return err
		})
		if err != nil || !maps.Equal(got, u.files) {
			t.Fatalf("got %v and the error %v, want %v", got, err, u.files)
		}
	})
}

// FuzzPullSecret checks that no entry goes to a registry that it does not name.
func FuzzPullSecret(f *testing.F) {
	f.Add([]byte(`{"auths":{"https://quay.io/v1/":{"auth":"bWU6cHc="},"*.example:5000/shop":{"username":"me","password":"pw"}}}`))
	f.Add([]byte(`{"docker.io":{"identitytoken":"t"},"[":null}`))
	repository, _ := name.NewRepository("far.off.invalid/shop")
	f.Fuzz(func(t *testing.T, secret []byte) {
		logins, _ := parsePullSecrets([][]byte{secret})
		for _, l := range logins {
			if l.covers(repository) && !bytes.ContainsAny(secret, `*?[\`) && l.host != "far.off.invalid" {
				t.Errorf("the entry for %q covers %v", l.host, repository)
			}
		}
	})
}

func TestDockerHubHasManyNames(t *testing.T) {
	repository, _ := name.NewRepository("shop/catalog")
	for _, key := range []string{"docker.io", "index.docker.io", "https://index.docker.io/v1/", "docker.io/shop"} {
		logins, err := parsePullSecrets([][]byte{[]byte(`{"` + key + `":{}}`)})
		if err != nil || !logins[0].covers(repository) {
			t.Errorf("%s does not cover %v: %v", key, repository, err)
		}
	}
}
