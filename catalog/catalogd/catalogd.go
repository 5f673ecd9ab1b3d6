// Package catalogd reads a catalog from catalogd, the HTTP server of OLM v1.
package catalogd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/fbc"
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
	_    [0]func()
}

type download struct {
	snapshot     *catalog.Snapshot
	lastModified string
}

// Snapshot implements [catalog.Source]. It returns the previous snapshot if
// the content has not been modified.
func (s *Source) Snapshot(ctx context.Context) (*catalog.Snapshot, error) {
	target, err := s.target()
	if err != nil {
		return nil, err
	}
	client := s.Client
	if client == nil {
		client = &http.Client{Transport: source.NewTransport()}
		defer client.CloseIdleConnections()
	}
	snapshot, err := s.get(ctx, client, target, s.last.Load())
	if err != nil {
		return nil, source.Failure(ctx, target.Scheme+"://"+target.Host+target.EscapedPath(), err)
	}
	return snapshot, nil
}

func (s *Source) target() (*url.URL, error) {
	if s.URL == "" {
		return nil, source.Errorf(catalog.ReasonNoLocation, "no URL is given")
	}
	// The parser's error would quote the URL. An "@" in the path ends a password that has a "/".
	u, err := url.Parse(s.URL)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || strings.Contains(u.EscapedPath(), "@") {
		return nil, source.Errorf(catalog.ReasonSpecInvalidError, "the URL is not of the form http(s)://host/path, with any credentials percent-encoded")
	}
	u.Path = strings.TrimSuffix(strings.TrimRight(u.Path, "/"), endpoint) + endpoint
	return u, nil
}

// get downloads the catalog, unless it is still that of last, which may be nil.
func (s *Source) get(ctx context.Context, client *http.Client, target *url.URL, last *download) (*catalog.Snapshot, error) {
	request := &http.Request{Method: http.MethodGet, URL: target, Header: http.Header{}}
	if last != nil {
		request.Header.Set("If-Modified-Since", last.lastModified)
	}
	response, err := client.Do(request.WithContext(ctx))
	if err != nil {
		return nil, errors.Unwrap(err) // always a *url.Error, which quotes the URL
	}
	defer func() { _ = response.Body.Close() }()

	lastModified := response.Header.Get("Last-Modified")
	switch code := response.StatusCode; {
	case code == http.StatusNotModified && last != nil:
		if cmp.Or(lastModified, last.lastModified) != last.lastModified {
			return s.get(ctx, client, target, nil) // the server has gone back to older content
		}
		return last.snapshot, nil
	case code == http.StatusNotFound:
		return nil, errors.New("the server answered 404 Not Found: the catalog's name is wrong, or it is not being served yet")
	case code != http.StatusOK:
		return nil, fmt.Errorf("the server answered %d %s", code, http.StatusText(code))
	}
	snapshot, err := fbc.Read(ctx, response.Body, s.Limits)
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
