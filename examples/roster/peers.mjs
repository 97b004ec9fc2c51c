// A sidecar that tells the containers beside it who their peers are: GET http://127.0.0.1:8081/
// It answers 200 while a majority of the members is ready, and 503 otherwise.
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';

const { POD_NAME, POD_IP, ROSTER = '/etc/refgate/roster.json', PORT = '8081' } = process.env;

// Two cells of one city have members of the same name, so the address is needed too.
const isSelf = ({ name, address }) => name === POD_NAME && address === POD_IP;

const server = createServer(async (_request, response) => {
  // The kubelet swaps the whole file at once, so reading it afresh is all that it takes to follow changes.
  const { epoch, size, majority, members } = JSON.parse(await readFile(ROSTER, 'utf8'));
  const ready = members.filter((member) => member.ready);
  const peers = ready.filter((member) => !isSelf(member));
  const quorum = ready.length >= majority;
  response.writeHead(quorum ? 200 : 503, { 'content-type': 'application/json' });
  response.end(JSON.stringify({ epoch, size, majority, quorum, peers }));
});

server.listen(Number(PORT), '127.0.0.1', () => console.log(`http://127.0.0.1:${server.address().port}/`));
process.once('SIGTERM', () => server.close());
