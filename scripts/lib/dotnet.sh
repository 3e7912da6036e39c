# shellcheck shell=bash
# Small C# programs on conda-forge's .NET. Source it after setup.sh.

dotnet() {
  DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1 DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 \
    "${tools_dir:?}/lib/dotnet/dotnet" "$@"
}

# build_csharp FOLDER SOURCE...: also holds the sources to .NET's own analyzers and layout.
build_csharp() {
  need_conda_tools dotnet-sdk=10
  mkdir -p "$1"
  cp "${@:2}" "$1"
  cat >"$1/program.csproj" <<'END'
<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup>
    <OutputType>Exe</OutputType>
    <TargetFramework>net10.0</TargetFramework>
    <UseAppHost>false</UseAppHost>
    <NuGetAudit>false</NuGetAudit>
    <TreatWarningsAsErrors>true</TreatWarningsAsErrors>
  </PropertyGroup>
</Project>
END
  dotnet build "$1" --configuration Release --output "$1/out" --source "$1" --disable-build-servers \
    >"$1/log" || { cat "$1/log"; return 1; }
  dotnet format whitespace "$1" --folder --verify-no-changes --exclude obj
}

# run_csharp FOLDER ARGUMENT...
run_csharp() { dotnet "$1/out/program.dll" "${@:2}"; }
