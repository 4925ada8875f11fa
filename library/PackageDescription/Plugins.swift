public enum PluginCommandIntent: Sendable {
  case documentationGenerationItem, sourceCodeFormattingItem
  case custom(verb: String, description: String)

  public static func documentationGeneration() -> PluginCommandIntent { .documentationGenerationItem }
  public static func sourceCodeFormatting() -> PluginCommandIntent { .sourceCodeFormattingItem }

  var json: JSON {
    switch self {
    case .documentationGenerationItem: .variant("documentationGeneration")
    case .sourceCodeFormattingItem: .variant("sourceCodeFormatting")
    case let .custom(verb, description): .variant("custom", [("verb", verb), ("description", description)])
    }
  }
}

public enum PluginPermission: Sendable {
  case writeToPackageDirectory(reason: String)
  case allowNetworkConnections(scope: PluginNetworkPermissionScope, reason: String)

  var json: JSON {
    switch self {
    case .writeToPackageDirectory(let reason): .variant("writeToPackageDirectory", [("reason", reason)])
    case let .allowNetworkConnections(scope, reason): .variant("allowNetworkConnections", [("scope", scope.json), ("reason", reason)])
    }
  }
}

public enum PluginNetworkPermissionScope: Sendable {
  case none, docker, unixDomainSocket
  case local(ports: [Int] = [])
  case all(ports: [Int] = [])

  public static func local(ports: Range<Int>) -> Self { .local(ports: Array(ports)) }
  public static func all(ports: Range<Int>) -> Self { .all(ports: Array(ports)) }

  var json: JSON {
    switch self {
    case .none: .variant("none")
    case .docker: .variant("docker")
    case .unixDomainSocket: .variant("unixDomainSocket")
    case .local(let ports): .variant("local", [("ports", JSON(text: ports.description))])
    case .all(let ports): .variant("all", [("ports", JSON(text: ports.description))])
    }
  }
}
