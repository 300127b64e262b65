#pragma once

#include <QTabWidget>

namespace strata {

/// Shows or hides a tab. If the one in front goes, `home` takes its place.
inline void offerTab(QTabWidget& tabs, int tab, bool isOffered, int home)
{
    // Qt forgets a pending layout of the bar when it is told what it knows already.
    if (tabs.isTabVisible(tab) == isOffered)
        return;
    if (!isOffered && tabs.currentIndex() == tab)
        tabs.setCurrentIndex(home);
    tabs.setTabVisible(tab, isOffered);
}

} // namespace strata
