version: v2
modules:
  - path: .
    excludes: [internal]
lint:
  use:
    - STANDARD
  except:
    # An enum's zero is a real default here, so that a field left out means something.
    - ENUM_ZERO_VALUE_SUFFIX
breaking:
  use:
    - FILE
