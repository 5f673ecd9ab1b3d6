package files

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

var errOutside = errors.New("it leads outside the repository")

// tree is a folder that the user named. As a file system, it follows no link out of its repository.
type tree struct {
	fs.FS
	name string // as given
	real string // absolute, with no links
	// repository is the real path of the Git work tree that holds it, if one does.
	repository string
}

func openTree(name string) (*tree, error) {
	real, err := filepath.EvalSymlinks(name)
	if err == nil && !filepath.IsAbs(real) {
		var here string
		if here, err = os.Getwd(); err == nil {
			here, err = filepath.EvalSymlinks(here)
		}
		real = filepath.Join(here, real)
	}
	if err != nil {
		return nil, err
	}
	t := &tree{FS: os.DirFS(real), name: name, real: real}
	for dir, last := real, ""; dir != last && t.repository == ""; dir, last = filepath.Dir(dir), dir {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			t.repository = dir
		}
	}
	return t, nil
}

// Stat implements [fs.StatFS].
func (t *tree) Stat(name string) (fs.FileInfo, error) {
	_, info, err := t.resolve(filepath.Join(t.real, name))
	return info, err
}

// resolve returns the real path of a file or folder. Its error does not name the path.
func (t *tree) resolve(path string) (real string, info fs.FileInfo, err error) {
	real, err = filepath.EvalSymlinks(path)
	if err == nil && t.repository != "" && (!within(real, t.repository) || within(real, filepath.Join(t.repository, ".git"))) {
		err = errOutside
	}
	if err == nil {
		info, err = os.Stat(real)
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	return real, info, err
}

// inside returns a real path relative to the folder.
func (t *tree) inside(real string) string {
	if relative, err := filepath.Rel(t.real, real); err == nil {
		return relative
	}
	return real
}

// show returns a real path as the user would write it.
func (t *tree) show(real string) string {
	return filepath.ToSlash(filepath.Join(t.name, t.inside(real)))
}

func within(path, dir string) bool {
	relative, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(relative)
}
