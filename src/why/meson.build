subdir('traced')
