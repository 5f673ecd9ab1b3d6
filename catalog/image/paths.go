package image

import (
	"archive/tar"
	"cmp"
	"path"
	"strings"
)

const (
	whiteoutPrefix = ".wh."
	opaqueWhiteout = ".wh..wh..opq"
)

// cover says what an entry hides of those that came before it.
type cover uint8

const (
	coverName cover = 1 << iota
	coverChildren
)

// effect returns the path that an entry adds or deletes, and what that hides.
func effect(header *tar.Header) (name string, hides cover, whiteout bool) {
	name = relative(header.Name)
	switch folder, base := path.Split(name); {
	case base == opaqueWhiteout:
		return relative(folder), coverChildren, true
	case strings.HasPrefix(base, whiteoutPrefix):
		return folder + strings.TrimPrefix(base, whiteoutPrefix), coverName | coverChildren, true
	case header.Typeflag == tar.TypeDir:
		return name, coverName, false
	default:
		return name, coverName | coverChildren, false
	}
}

// covers holds what some entries hide, by path.
type covers map[string]cover

// hide reports whether they have replaced or deleted the path.
func (c covers) hide(name string) bool {
	for by := coverName; c[name]&by == 0; name, by = path.Dir(name), coverChildren {
		if name == "." {
			return false
		}
	}
	return true
}

// symlink is a symbolic link on the way to the catalog's folder.
type symlink struct {
	name, target string
	layer        int
}

func newSymlink(name, target string, layer int) *symlink {
	if !path.IsAbs(target) {
		target = path.Join(path.Dir(name), target)
	}
	return &symlink{name, relative(target), layer}
}

// follow returns where a path at or under the link leads.
func (l symlink) follow(name string) string {
	return path.Join(l.target, strings.TrimPrefix(name, l.name))
}

// relative returns a path of the image in the form that package fs wants.
func relative(name string) string { return cmp.Or(path.Clean("/" + name)[1:], ".") }

func within(name, folder string) bool {
	return folder == "." || name == folder || strings.HasPrefix(name, folder+"/")
}
