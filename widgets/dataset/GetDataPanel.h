#pragma once

#include "data/Downloads.h"

#include <QWidget>

class QPushButton;

namespace strata {

class Downloader;
class Notice;
class ProgressRow;

/// What "Get data" offers, and where it puts it.
struct DownloadCatalogue {
    std::vector<PublicDataset> datasets;
    /// Each data set gets a folder in here.
    std::filesystem::path folder;
};

/// The public data sets, kept in the user's own data folder.
DownloadCatalogue publicCatalogue();

/// A card for each data set, with a button that downloads it or, once it is there, uses it.
class GetDataPanel : public QWidget {
    Q_OBJECT

public:
    explicit GetDataPanel(DownloadCatalogue catalogue, QWidget* parent = nullptr);

signals:
    void chosen(const QString& folder);

private:
    QWidget* createCard(std::size_t index);
    std::filesystem::path folderOf(std::size_t index) const
    {
        return m_catalogue.folder / m_catalogue.datasets[index].key;
    }
    void get(std::size_t index);
    void setBusy(bool busy);

    DownloadCatalogue m_catalogue;
    std::vector<QPushButton*> m_buttons;
    Downloader* m_downloader;
    ProgressRow* m_progress;
    Notice* m_notice;
    /// The one that is being downloaded, or was last.
    std::size_t m_current = 0;
};

} // namespace strata
