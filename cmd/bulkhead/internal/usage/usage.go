// Package usage tells a mistake in the arguments from a fault in what they name.
package usage

import (
	"errors"
	"fmt"
)

type mistake struct{ error }

func (m mistake) Unwrap() error { return m.error }

// Errorf returns such a mistake.
func Errorf(format string, args ...any) error { return mistake{fmt.Errorf(format, args...)} }

// Is reports whether err is one.
func Is(err error) bool { return errors.As(err, new(mistake)) }
