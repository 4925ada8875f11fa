// Manifests import this module for `Target.macro`, which PackageDescription declares.
@_exported import PackageDescription
