import Foundation

extension Foundation.Bundle {
  /// The target's resources: beside the executable, or else where they were built.
  static let module: Bundle = {
    let installed = Bundle.main.bundlePath + "/" + bundleName
    guard let bundle = Bundle(path: installed) ?? Bundle(path: builtPath) else {
      Swift.fatalError("cannot find the resources at \(installed)")
    }
    return bundle
  }()
}
