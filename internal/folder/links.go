package folder

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
)

// Tree is what a folder holds, less what is hidden.
type Tree struct {
	// Files has the paths of the regular files and of the links to such, sorted.
	Files []string
	// Broken has the links that could not be followed.
	Broken []*fs.PathError
}

// maxLinks ends circles in a file system whose folders os.SameFile cannot compare.
const maxLinks = 8

// List follows links. A folder that has several paths is listed once, by one with the fewest links.
func List(ctx context.Context, fsys fs.FS) (Tree, error) {
	l := lister{fsys: fsys}
	if err := l.enter(ctx, ".", false); err != nil {
		return Tree{}, err
	}
	for depth := 0; len(l.links) > 0; depth++ {
		links := l.links
		l.links = nil
		for _, name := range links {
			if err := l.follow(ctx, name, depth); err != nil {
				return Tree{}, err
			}
		}
	}
	slices.SortFunc(l.Files, func(a, b string) int { return slices.Compare(strings.Split(a, "/"), strings.Split(b, "/")) })
	return l.Tree, nil
}

type lister struct {
	Tree
	fsys    fs.FS
	entered []fs.FileInfo
	links   []string // still to be followed
}

func (l *lister) follow(ctx context.Context, link string, depth int) error {
	info, err := fs.Stat(l.fsys, link)
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	} else if err == nil && depth == maxLinks {
		err = errors.New("too many links lead to it")
	}
	switch {
	case err != nil:
		l.Broken = append(l.Broken, &fs.PathError{Op: "follow", Path: link, Err: err})
	case info.IsDir():
		return l.enter(ctx, link, true)
	case info.Mode().IsRegular():
		l.Files = append(l.Files, link)
	}
	return nil
}

func (l *lister) enter(ctx context.Context, root string, linked bool) error {
	return fs.WalkDir(l.fsys, root, func(name string, entry fs.DirEntry, err error) error {
		if err := errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		switch hidden := name != root && strings.HasPrefix(path.Base(name), "."); {
		case entry.IsDir():
			info, err := entry.Info()
			if err != nil {
				return err
			}
			if hidden || linked && slices.ContainsFunc(l.entered, func(other fs.FileInfo) bool { return os.SameFile(info, other) }) {
				return fs.SkipDir
			}
			l.entered = append(l.entered, info)
		case hidden:
		case entry.Type() == fs.ModeSymlink:
			l.links = append(l.links, name)
		case entry.Type().IsRegular():
			l.Files = append(l.Files, name)
		}
		return nil
	})
}

// IsKustomization reports whether a file has one of the names that kustomize looks for.
func IsKustomization(name string) bool {
	return slices.Contains([]string{"kustomization.yaml", "kustomization.yml", "Kustomization"}, path.Base(name))
}
