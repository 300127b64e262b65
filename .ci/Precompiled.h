#pragma once

// Other projects' headers that most files here read. .ci/tidy compiles them once for each kind of file.
// The build does not, so it notices a missing include.

#include <fmt/format.h>
#include <fmt/ranges.h>
#if defined(STRATA_PRECOMPILE_JSON)
#include <nlohmann/json.hpp>
#endif

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <numeric>
#include <optional>
#include <set>
#include <span>
#include <sstream>
#include <string>
#include <thread>
#include <variant>
#include <vector>

#if defined(QT_WIDGETS_LIB)
#include <QApplication>
#include <QBoxLayout>
#include <QComboBox>
#include <QKeyEvent>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QPainter>
#include <QPushButton>
#include <QToolButton>
#include <QTreeView>
#endif
#if defined(QT_TESTLIB_LIB)
#include <QTest>
#endif
