; Untested. After packaging/build.py, Inno Setup makes an installer: iscc /DVersion=0.3.0 packaging\windows\bayesdec.iss

[Setup]
AppName=BayesDec
AppVersion={#Version}
DefaultDirName={autopf}\BayesDec
PrivilegesRequired=lowest
ChangesAssociations=yes
ArchitecturesInstallIn64BitMode=x64compatible
OutputDir=..\..\dist
OutputBaseFilename=BayesDec-{#Version}-setup

[Files]
Source: "..\..\dist\BayesDec\*"; DestDir: "{app}"; Flags: recursesubdirs

[Icons]
Name: "{autoprograms}\BayesDec"; Filename: "{app}\bayesdec-window.exe"

[Registry]
Root: HKA; Subkey: "Software\Classes\.bayesdec"; ValueType: string; ValueData: "BayesDec.Scenario"; Flags: uninsdeletekey
Root: HKA; Subkey: "Software\Classes\BayesDec.Scenario"; ValueType: string; ValueData: "BayesDec scenario"; Flags: uninsdeletekey
Root: HKA; Subkey: "Software\Classes\BayesDec.Scenario\DefaultIcon"; ValueType: string; ValueData: "{app}\bayesdec-window.exe,0"
Root: HKA; Subkey: "Software\Classes\BayesDec.Scenario\shell\open\command"; ValueType: string; ValueData: """{app}\bayesdec-window.exe"" ""%1"""
