@echo off
rem Sets up a private environment in .venv on first use, then runs knn-explainer in it.
setlocal DisableDelayedExpansion

rem Each is tried, because the python.exe that comes with Windows only points to the Store.
set "knn_python="
for %%P in (py.exe python.exe python3.exe) do if not defined knn_python call :try %%P
if not defined knn_python goto no_python

%knn_python% -E -S "%~dp0tools\setup\launch.py" %*
set "knn_status=%errorlevel%"
goto finish

:no_python
echo render.cmd needs Python 3: install it from python.org or the Microsoft Store, then run this again. 1>&2
set "knn_status=1"

:finish
rem A double-click's window would close unread. Only then does a space end cmd's command line.
setlocal EnableDelayedExpansion
set "knn_line=!cmdcmdline!"
set knn_line=!knn_line:"=!
if /i "!knn_line:~-5!"==".cmd " pause
exit /b %knn_status%

:try
%1 -S -c "import builtins" <nul >nul 2>nul
if %errorlevel% equ 0 set "knn_python=%1"
goto :eof
