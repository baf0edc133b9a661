package forge

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestGitHubHasItsAPIOnAHostOfItsOwn(t *testing.T) {
	assert.Equal(t, "https://api.github.com", gitHubAPI("https://github.com"))
	assert.Equal(t, "https://api.acme.ghe.com", gitHubAPI("https://acme.ghe.com"))
	assert.Equal(t, "https://code.example/api/v3", gitHubAPI("https://code.example"))
}
