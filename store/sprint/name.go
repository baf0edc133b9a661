package sprint

// Title returns the name, by which clients may refer to the sprint.
func (s *Sprint) Title() string { return s.Name }
