const LINKS = { Home: '/', Order: '/order.html', 'Long text': '/text.html', Animation: '/animation.html' };

const brand = Object.assign(document.createElement('strong'), { textContent: 'Demo print shop' });
const nav = document.createElement('nav');
for (const [textContent, href] of Object.entries(LINKS)) {
  const ariaCurrent = href === location.pathname ? 'page' : null;
  nav.append(Object.assign(document.createElement('a'), { textContent, href, ariaCurrent }));
}
document.querySelector('header').append(brand, nav);
console.info(`Opened ${location.pathname}`);
