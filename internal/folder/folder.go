// Package folder walks a tree of files as its user sees it.
package folder

import (
	"context"
	"errors"
	"io/fs"
	"strings"
)

// Walk visits root and all that is under it, as fs.WalkDir does, and stops at the
// first error. It sees a mounted ConfigMap as a plain folder: it hides the kubelet's
// own entries, whose names start with "..", and enters folders linked through them.
func Walk(ctx context.Context, fsys fs.FS, root string, visit func(name string, entry fs.DirEntry) error) error {
	return walk(ctx, fsys, root, true, visit)
}

// walk follows no link from within a linked folder, so that it cannot go in circles.
func walk(ctx context.Context, fsys fs.FS, root string, follow bool, visit func(string, fs.DirEntry) error) error {
	return fs.WalkDir(fsys, root, func(name string, entry fs.DirEntry, err error) error {
		internal := name != root && err == nil && strings.HasPrefix(entry.Name(), "..")
		switch err := errors.Join(err, ctx.Err()); {
		case err != nil:
			return err
		case internal && entry.IsDir():
			return fs.SkipDir
		case internal:
			return nil
		case follow && isMountLink(fsys, name, entry):
			return walk(ctx, fsys, name, false, visit)
		}
		return visit(name, entry)
	})
}

func isMountLink(fsys fs.FS, name string, entry fs.DirEntry) bool {
	if entry.Type() != fs.ModeSymlink {
		return false
	}
	target, err := fs.ReadLink(fsys, name)
	return err == nil && target == "..data/"+entry.Name()
}
