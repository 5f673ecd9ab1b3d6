package image

func (s *Source) SetCacheBytes(limit int64) { s.cacheBytes = limit }

// SetProgram makes the Source act as one of another build.
func (s *Source) SetProgram(name string) { s.program = name }
