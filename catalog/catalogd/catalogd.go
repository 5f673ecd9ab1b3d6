// Package catalogd reads a catalog from catalogd, the HTTP server of OLM v1.
package catalogd

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/fbc"
	"github.com/bulkhead/bulkhead/catalog/internal/blobs"
	"github.com/bulkhead/bulkhead/catalog/internal/source"
)

const endpoint = "/api/v1/all"

// Source downloads a catalog whenever the server says that it has changed. It
// is safe for concurrent use, and must not be copied or modified once used.
type Source struct {
	// URL is a ClusterCatalog's status.urls.base, with or without /api/v1/all.
	// Errors never show its credentials or its query.
	URL string
	// Client sends the requests. The default trusts the system's certificate
	// authorities, and keeps no connection open between calls.
	Client *http.Client
	// Limits apply to the content after decompression.
	Limits catalog.Limits

	last atomic.Pointer[download]
}

type download struct {
	snapshot     *catalog.Snapshot
	lastModified string
}

// Snapshot implements [catalog.Source]. It returns the previous snapshot if
// the content has not been modified.
func (s *Source) Snapshot(ctx context.Context) (*catalog.Snapshot, error) {
	var snapshot *catalog.Snapshot
	err := s.withServer(ctx, func(server server) (err error) {
		snapshot, err = s.refresh(ctx, server, s.last.Load())
		return err
	})
	return snapshot, err
}

// Walk implements [fbc.Walker]. The objects' positions are lines of the response.
func (s *Source) Walk(ctx context.Context, visit func(fbc.Object) error) error {
	var refusal error
	err := s.withBody(ctx, func(content io.Reader) error {
		return fbc.Walk(ctx, content, s.Limits, func(object fbc.Object) error {
			refusal = visit(object)
			return refusal
		})
	})
	return cmp.Or(refusal, err)
}

// manifests downloads the catalog again, as far as the bundle.
func (s *Source) manifests(ctx context.Context, b *catalog.Bundle, at catalog.Position) ([][]byte, error) {
	return blobs.Manifests(ctx, func(read func(io.Reader) error) error { return s.withBody(ctx, read) }, s.Limits, b, at)
}

func (s *Source) withBody(ctx context.Context, read func(io.Reader) error) error {
	return s.withServer(ctx, func(server server) error {
		response, err := server.get(ctx, "")
		if err != nil {
			return err
		}
		defer func() { _ = response.Body.Close() }()
		return readBody(ctx, response, read)
	})
}

func (s *Source) withServer(ctx context.Context, use func(server) error) error {
	target, err := s.target()
	if err != nil {
		return err
	}
	own := source.NewTransport()
	defer own.CloseIdleConnections()
	client := http.Client{Transport: own}
	if s.Client != nil {
		client = *s.Client
	}
	if client.Transport == nil {
		client.Transport = http.DefaultTransport
	}
	client.Transport = source.Retrying{Next: client.Transport}
	if err := use(server{&client, target}); err != nil {
		return source.Failure(ctx, target.Scheme+"://"+target.Host+target.EscapedPath(), err)
	}
	return nil
}

func (s *Source) target() (*url.URL, error) {
	if s.URL == "" {
		return nil, source.Errorf(catalog.ReasonNoLocation, "no URL is given")
	}
	// The parser's error would quote the URL. An "@" after the host ends a password that has a "/" or a "#".
	u, err := url.Parse(s.URL)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || strings.Contains(u.EscapedPath()+u.Fragment, "@") {
		return nil, source.Errorf(catalog.ReasonSpecInvalidError, "the URL is not of the form http(s)://host/path, with any credentials percent-encoded")
	}
	u.Path = strings.TrimSuffix(strings.TrimRight(u.Path, "/"), endpoint) + endpoint
	return u, nil
}

// refresh downloads the catalog, unless it is still that of last, which may be nil.
func (s *Source) refresh(ctx context.Context, server server, last *download) (*catalog.Snapshot, error) {
	last = cmp.Or(last, new(download))
	response, err := server.get(ctx, last.lastModified)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()

	lastModified := response.Header.Get("Last-Modified")
	if response.StatusCode == http.StatusNotModified {
		if cmp.Or(lastModified, last.lastModified) != last.lastModified {
			return s.refresh(ctx, server, nil) // the server has gone back to older content
		}
		return last.snapshot, nil
	}
	var snapshot *catalog.Snapshot
	err = readBody(ctx, response, func(content io.Reader) error {
		snapshot, err = blobs.Load(ctx, content, s.Limits, &catalog.Builder{Manifests: s.manifests, FetchTimeout: blobs.RereadTimeout})
		return err
	})
	if err == nil && settled(response.Header) {
		s.last.Store(&download{snapshot, lastModified})
	} else {
		s.last.Store(nil)
	}
	return snapshot, err
}

// settled reports whether Last-Modified identifies the content. It counts whole
// seconds, so it would not reveal another change within the current one.
func settled(header http.Header) bool {
	modified, err := http.ParseTime(header.Get("Last-Modified"))
	now, _ := http.ParseTime(header.Get("Date")) // the zero time is after nothing
	return err == nil && now.After(modified)
}
