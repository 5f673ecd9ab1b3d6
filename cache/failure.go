package cache

import (
	"crypto/tls"
	"errors"
	"net"
	"syscall"

	"github.com/bulkhead/bulkhead/catalog"
)

// cause is what an error's types say of a failure to reach a server. Unlike its
// message, it has no request IDs, ports or times, which change at each attempt.
type cause struct {
	status                          int
	errno                           syscall.Errno
	network, unresolved, distrusted bool
}

func causeOf(err error) cause {
	c := cause{status: statusOf(err)}
	if c.status == 0 {
		c.errno, _ = errors.AsType[syscall.Errno](err)
		_, c.network = errors.AsType[*net.OpError](err)
		_, c.unresolved = errors.AsType[*net.DNSError](err)
		_, c.distrusted = errors.AsType[*tls.CertificateVerificationError](err)
	}
	return c
}

// statusOf returns the outermost status in the chain, or zero.
func statusOf(err error) int {
	typed, ok := errors.AsType[*catalog.Error](err)
	switch {
	case !ok:
		return 0
	case typed.Status != 0:
		return typed.Status
	}
	return statusOf(typed.Err)
}

// sameFailure reports whether the latest error tells of the same fault as the one
// that is shown. Previous is the error of the attempt before.
func sameFailure(shown, previous, latest error) bool {
	switch reason := catalog.ReasonOf(latest); {
	case reason != catalog.ReasonOf(shown) || causeOf(latest) != causeOf(shown):
		return false
	case shown.Error() == latest.Error():
		return true
	case reason == catalog.ReasonInvalidContent || reason == catalog.ReasonTooLarge || reason == catalog.ReasonSpecInvalidError:
		return false // these read the same each time, and their lines and names matter
	case causeOf(latest) != cause{}:
		return true
	default: // the types say nothing, but words that repeat are no accident of one attempt
		return previous == nil || previous.Error() != latest.Error()
	}
}
