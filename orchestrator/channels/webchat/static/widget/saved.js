// What outlives a page: `{ user, resume, outbox }`, shared by the site's tabs. The login token
// and the transcript are never saved. Where storage is blocked, it lasts as long as the page.
class Saved {
  constructor(area, key) {
    this.area = area;
    this.key = key;
    this.unsaved = null;
  }

  read() {
    try {
      return this.unsaved ?? JSON.parse(window[this.area].getItem(this.key)) ?? {};
    } catch {
      return {};
    }
  }

  write(value) {
    try {
      window[this.area].setItem(this.key, JSON.stringify(value));
      this.unsaved = null;
    } catch {
      this.unsaved = value;
    }
  }

  onChangeElsewhere(listener) {
    addEventListener("storage", ({ key }) => key === this.key && listener());
  }
}
