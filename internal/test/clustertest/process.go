package clustertest

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/bulkhead/bulkhead/internal/test/isolated"
)

const runMainVariable = "BULKHEAD_TEST_RUN_MAIN"

// MainOr is like [Shared.Main], but calls a program's main in a process made by [Command].
func (s *Shared) MainOr(m *testing.M, main func()) {
	if os.Getenv(runMainVariable) != "" {
		main()
	} else {
		s.Main(m)
	}
}

// Command makes the test binary act as the program under test.
func Command(t testing.TB, args ...string) *exec.Cmd {
	command := exec.Command(os.Args[0], args...)
	command.Env = append(os.Environ(), runMainVariable+"=1", "GORACE=atexit_sleep_ms=0")
	for name, value := range isolated.Environment(t.TempDir()) {
		command.Env = append(command.Env, name+"="+value)
	}
	return command
}

// Process is the program under test, running.
type Process struct {
	t       testing.TB
	command *exec.Cmd
	logFile string
}

// Run starts the program, and stops it when the test ends.
func Run(t testing.TB, args ...string) *Process {
	p := &Process{t: t, command: Command(t, args...), logFile: filepath.Join(t.TempDir(), "log")}
	log, err := os.Create(p.logFile)
	must(t, err)
	p.command.Stderr = log
	must(t, p.command.Start())
	must(t, log.Close())
	t.Cleanup(func() {
		if p.Stop(); t.Failed() {
			t.Logf("the program's log:\n%s", p.Log())
		}
	})
	return p
}

// Stop expects a clean exit, which the race detector denies if it has seen a race.
func (p *Process) Stop() {
	if p.command.ProcessState == nil {
		must(p.t, p.command.Process.Signal(syscall.SIGTERM))
		if err := p.command.Wait(); err != nil {
			p.t.Errorf("the program stopped with %v", err)
		}
	}
}

// Kill gives it no time to finish anything.
func (p *Process) Kill() {
	must(p.t, p.command.Process.Kill())
	_ = p.command.Wait() // it reports the kill
}

// Log returns what it has written to standard error.
func (p *Process) Log() string {
	content, err := os.ReadFile(p.logFile)
	must(p.t, err)
	return string(content)
}

// FreeAddress returns a loopback address on which nothing listens.
func (c *Site) FreeAddress() string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	c.Must(err)
	c.Must(listener.Close())
	return listener.Addr().String()
}
