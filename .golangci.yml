version: "2"

run:
  build-tags: [e2e]

linters:
  default: standard
  disable:
    - govet # make lint runs go vet itself
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - durationcheck
    - errname
    - errorlint
    - gocheckcompilerdirectives
    - gocritic
    - godox
    - gosec
    - intrange
    - makezero
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usetesting
  settings:
    errcheck:
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
        - (*github.com/ledgestore/ledge/internal/checksum.Hasher).Write # never fails
        - (*math/rand/v2.ChaCha8).Read
    gosec:
      excludes:
        - G104 # errcheck reports unchecked errors
        - G115 # disk and wire formats convert between integer widths throughout
        - G117 # an access key is a name, and is logged
        - G204 # the server starts its own binary, and tests start clients
        - G304 # a store opens the paths that its operator names
        - G401 # S3 requires MD5 and SHA-1
        - G501
        - G505
        - G404 # tests and jitter want seeded randomness; secrets use crypto/rand
        - G602 # cannot follow a length check made by a caller
        - G702 # the taint rules treat the operator's flags and environment as hostile
        - G703
        - G704
        - G705
        - G706
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: blank-imports
        - name: context-as-argument
          arguments:
            - allow-types-before: "*testing.T,testing.TB"
        - name: context-keys-type
        - name: dot-imports
        - name: error-naming
        - name: error-return
        - name: errorf
        - name: increment-decrement
        - name: indent-error-flow
        - name: package-comments
        - name: range
        - name: receiver-naming
        - name: superfluous-else
        - name: time-naming
        - name: unexported-return
        - name: unreachable-code
        - name: var-declaration
        - name: var-naming
    staticcheck:
      checks:
        - all
        - -ST1000 # these six are off by default
        - -ST1003
        - -ST1016
        - -ST1020
        - -ST1021
        - -ST1022
        - -S1011 # these five analyse every function of every library, which doubles the time
        - -SA4017
        - -SA4018
        - -SA4023
        - -SA5012
  exclusions:
    rules:
      # A deferred Close releases something that was only read. Whatever was
      # written is closed, and checked, on the path that succeeds.
      - linters: [errcheck]
        source: '^\s*defer .*\.Close\(\)'
      - linters: [errcheck]
        path: _test\.go
        text: \.Close` is not checked
      # Tests use made-up credentials and ordinary file modes.
      - linters: [gosec]
        path: _test\.go
        text: G101|G301|G302|G306

formatters:
  enable: [gofmt, gci]
  settings:
    gci:
      sections: [standard, default, localmodule]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
