// Package registrytest runs operator-registry's own gRPC server in this process,
// for tests and benchmarks.
package registrytest

import (
	"context"
	"fmt"
	"io/fs"
	"net"
	"sync"
	"testing"

	"github.com/operator-framework/operator-registry/pkg/api"
	"github.com/operator-framework/operator-registry/pkg/cache"
	"github.com/operator-framework/operator-registry/pkg/server"
	"google.golang.org/grpc"
	"google.golang.org/grpc/health/grpc_health_v1"
)

// Server serves one file-based catalog. It can be stopped and started again, at
// the same address. Its methods are not safe for concurrent use.
type Server struct {
	// Address is where it listens. If it is empty, Start picks a loopback port.
	Address string

	store   cache.Cache
	options []grpc.ServerOption
	running *grpc.Server
	served  sync.WaitGroup
}

// building orders the builds of stores, each of which clears the process's
// umask and then restores what it found.
var building sync.Mutex

// New loads a catalog, which must be one that opm accepts, into a server that is
// not yet started. It keeps its index in dir, an empty folder. Call Close when done.
func New(ctx context.Context, content fs.FS, dir string, options ...grpc.ServerOption) (*Server, error) {
	building.Lock()
	defer building.Unlock()
	store, err := cache.New(dir)
	if err != nil {
		return nil, err
	}
	if err := cache.LoadOrRebuild(ctx, store, content); err != nil {
		_ = store.Close()
		return nil, fmt.Errorf("loading the catalog: %w", err)
	}
	return &Server{store: store, options: options}, nil
}

// Serve starts a server on a loopback port, and closes it when the test ends.
func Serve(t testing.TB, content fs.FS, options ...grpc.ServerOption) *Server {
	t.Helper()
	s, err := New(t.Context(), content, t.TempDir(), options...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := s.Close(); err != nil {
			t.Error(err)
		}
	})
	if err := s.Start(); err != nil {
		t.Fatal(err)
	}
	return s
}

// Start makes a server that is not running listen at its Address.
func (s *Server) Start() error {
	if s.Address == "" {
		s.Address = "127.0.0.1:0"
	}
	listener, err := net.Listen("tcp", s.Address)
	if err != nil {
		return err
	}
	running := grpc.NewServer(append([]grpc.ServerOption{grpc.WaitForHandlers(true)}, s.options...)...)
	api.RegisterRegistryServer(running, server.NewRegistryServer(s.store))
	grpc_health_v1.RegisterHealthServer(running, server.NewHealthServer())
	s.Address, s.running = listener.Addr().String(), running
	s.served.Go(func() { _ = running.Serve(listener) }) // it ends when stopped
	return nil
}

// Stop cuts the server's connections and frees its port, if it is running.
func (s *Server) Stop() {
	if s.running != nil {
		s.running.Stop()
		s.served.Wait()
		s.running = nil
	}
}

// Close stops the server for good.
func (s *Server) Close() error {
	s.Stop()
	return s.store.Close()
}
