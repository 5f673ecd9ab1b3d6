package image

func (s *Source) SetCacheBytes(limit int64) { s.cacheBytes = limit }
