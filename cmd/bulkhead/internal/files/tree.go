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
	name     string // as given
	realPath string // absolute, with no links
	// repository is the real path of the Git work tree that holds it, if one does.
	repository string
}

func openTree(name string) (*tree, error) {
	realPath, err := filepath.EvalSymlinks(name)
	if err == nil && !filepath.IsAbs(realPath) {
		var here string
		if here, err = os.Getwd(); err == nil {
			here, err = filepath.EvalSymlinks(here)
		}
		realPath = filepath.Join(here, realPath)
	}
	if err != nil {
		return nil, err
	}
	t := &tree{FS: os.DirFS(realPath), name: name, realPath: realPath}
	for dir, last := realPath, ""; dir != last && t.repository == ""; dir, last = filepath.Dir(dir), dir {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			t.repository = dir
		}
	}
	return t, nil
}

// Stat implements [fs.StatFS].
func (t *tree) Stat(name string) (fs.FileInfo, error) {
	_, info, err := t.resolve(filepath.Join(t.realPath, name))
	return info, err
}

// resolve returns the real path of a file or folder. Its error does not name the path.
func (t *tree) resolve(path string) (realPath string, info fs.FileInfo, err error) {
	realPath, err = filepath.EvalSymlinks(path)
	if err == nil && t.repository != "" && (!within(realPath, t.repository) || within(realPath, filepath.Join(t.repository, ".git"))) {
		err = errOutside
	}
	if err == nil {
		info, err = os.Stat(realPath)
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	return realPath, info, err
}

// inside returns a real path relative to the folder.
func (t *tree) inside(realPath string) string {
	if relative, err := filepath.Rel(t.realPath, realPath); err == nil {
		return relative
	}
	return realPath
}

// show returns a real path as the user would write it.
func (t *tree) show(realPath string) string {
	return filepath.ToSlash(filepath.Join(t.name, t.inside(realPath)))
}

func within(path, dir string) bool {
	relative, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(relative)
}
