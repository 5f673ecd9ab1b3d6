package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

func readObjects(ctx context.Context, opts *options, stdin io.Reader) (*kube.Objects, error) {
	objects := &kube.Objects{DefaultNamespace: opts.namespace, Limits: opts.limits}
	for _, path := range opts.files {
		var err error
		switch info, statErr := os.Stat(path); {
		case path == "-":
			err = objects.Read(ctx, "standard input", stdin)
		case strings.Contains(path, "://"):
			err = errors.New("-f takes a file, a folder or -, not a URL")
		case statErr == nil && info.IsDir():
			err = readFolder(ctx, objects, path)
		default:
			err = readFile(ctx, objects, path)
		}
		if err != nil {
			return nil, err
		}
	}
	return objects, nil
}

func readFolder(ctx context.Context, objects *kube.Objects, folder string) error {
	return fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		hidden := name != "." && strings.HasPrefix(filepath.Base(name), ".")
		switch {
		case err != nil:
			return fmt.Errorf("%s: %w", folder, err)
		case entry.IsDir() && hidden:
			return fs.SkipDir
		case entry.IsDir() || hidden || !slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name))):
			return nil
		}
		return readFile(ctx, objects, filepath.Join(folder, name))
	})
}

func readFile(ctx context.Context, objects *kube.Objects, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	return objects.Read(ctx, path, file)
}

// noSubscriptions says so if there is nothing to resolve.
func noSubscriptions(objects *kube.Objects, opts *options) error {
	namespaces, files := objects.Namespaces(), text.List(opts.files, "or", 3)
	switch {
	case len(opts.files) == 0:
		return errors.New("no subscriptions were given with -f, so only catalogs are checked")
	case len(namespaces) == 0:
		return fmt.Errorf("no subscriptions in %s: want objects of kind Subscription and apiVersion operators.coreos.com/v1alpha1", files)
	case opts.namespace != "" && !slices.Contains(namespaces, opts.namespace):
		return fmt.Errorf("no subscriptions in namespace %q of %s; there are some in %s", opts.namespace, files, text.List(namespaces, "and", 5))
	}
	return nil
}
