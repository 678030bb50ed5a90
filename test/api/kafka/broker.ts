// A real Kafka on loopback: one process that is broker and controller.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Admin, Producer } from '@platformatic/kafka';
import { freePort } from '../../../src/store/neo4j/embedded/free-port.js';
import { javaProgram } from '../../../src/store/neo4j/embedded/prerequisites.js';
import { spawnTethered } from '../../../src/store/neo4j/embedded/tethered-process.js';
import { cached, run } from '../../interop/tools/install.js';
import { selfSigned } from './certificates.js';

export const USER = { username: 'lineage', password: 'correct-horse-battery' };
export const KEY_PASSWORD = 'opens the key';
const HOST = '127.0.0.1';

function classPath() {
  const jars = cached('kafka', new URL('pom.xml', import.meta.url).href, '', (folder, pins) => {
    const goal = 'org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies';
    run('mvn', ['--batch-mode', '--quiet', '--strict-checksums', '--file', pins, goal, `-DoutputDirectory=${folder}`]);
  });
  return join(jars, '*');
}

/** Stands between a client and the broker, so that the broker can go away for that client alone. */
function relayTo(target, port) {
  const sockets = new Set();
  const server = createServer((near) => {
    const far = connect(target, HOST);
    near.pipe(far).pipe(near);
    for (const socket of [near, far]) sockets.add(socket.on('error', () => {}));
  });
  return {
    port,
    open: () => once(server.listen(port, HOST), 'listening'),
    cut() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}

function propertiesOf(folder, ports) {
  const at = (names) => names.map((name) => `${name}://${HOST}:${ports[name]}`).join();
  const login = 'org.apache.kafka.common.security';
  return `
process.roles=broker,controller
node.id=1
log.dirs=${folder}/log
controller.quorum.voters=1@${HOST}:${ports.CONTROLLER}
controller.listener.names=CONTROLLER
inter.broker.listener.name=OPEN
listeners=${at(['OPEN', 'SECURE', 'RELAYED', 'CONTROLLER'])}
advertised.listeners=${at(['OPEN', 'SECURE'])},RELAYED://${HOST}:${ports.relay}
listener.security.protocol.map=OPEN:PLAINTEXT,SECURE:SASL_SSL,RELAYED:PLAINTEXT,CONTROLLER:PLAINTEXT
sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-256,SCRAM-SHA-512
listener.name.secure.plain.sasl.jaas.config=${login}.plain.PlainLoginModule required user_${USER.username}="${USER.password}";
listener.name.secure.scram-sha-256.sasl.jaas.config=${login}.scram.ScramLoginModule required;
listener.name.secure.scram-sha-512.sasl.jaas.config=${login}.scram.ScramLoginModule required;
listener.name.secure.ssl.client.auth=required
ssl.keystore.type=PEM
ssl.keystore.location=${folder}/broker.pem
ssl.truststore.type=PEM
ssl.truststore.location=${folder}/client.crt
authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer
super.users=User:ANONYMOUS
offsets.topic.replication.factor=1
offsets.topic.num.partitions=1
transaction.state.log.replication.factor=1
transaction.state.log.min.isr=1
transaction.state.log.num.partitions=1
group.initial.rebalance.delay.ms=0
group.min.session.timeout.ms=1000
message.max.bytes=20000000
log.cleaner.enable=false
`;
}

export async function startBroker() {
  const folder = mkdtempSync(join(tmpdir(), 'headwater-kafka-'));
  const ports = {};
  for (const name of ['OPEN', 'SECURE', 'RELAYED', 'CONTROLLER', 'relay']) {
    const taken = Object.values(ports);
    do ports[name] = await freePort();
    while (taken.includes(ports[name]));
  }
  const [own, client] = [selfSigned('broker'), selfSigned('client', KEY_PASSWORD)];
  const files = {
    'broker.pem': own.key + own.cert,
    'ca.crt': own.cert,
    'client.crt': client.cert,
    'client.key': client.key,
    'server.properties': propertiesOf(folder, ports),
  };
  const path = (name) => join(folder, name);
  for (const [name, text] of Object.entries(files)) writeFileSync(path(name), text);

  const java = ['-Xmx512m', '-XX:TieredStopAtLevel=1', '-XX:+UseSerialGC', '-cp', classPath()];
  const users = [256, 512].map(
    (bits) => `--add-scram=SCRAM-SHA-${bits}=[name=${USER.username},password=${USER.password}]`,
  );
  const format = ['format', '--cluster-id=aGVhZHdhdGVyLXRlc3RzLg', `--config=${path('server.properties')}`, ...users];
  execFileSync(javaProgram(), [...java, 'kafka.tools.StorageTool', ...format], { stdio: 'pipe' });
  const kafka = spawnTethered(javaProgram(), [...java, 'kafka.Kafka', path('server.properties')], {});

  const options = { clientId: 'tests', bootstrapBrokers: [`${HOST}:${ports.OPEN}`], retries: 600, retryDelay: 100 };
  const clients = [];
  const closedLater = (one) => clients.push(one) && one;
  const admin = closedLater(new Admin(options));
  const relay = relayTo(ports.RELAYED, ports.relay);
  const ended = kafka.ended.then(() => Promise.reject(new Error(`Kafka ended:\n${kafka.output()}`)));
  await Promise.race([admin.listTopics(), ended]);
  return {
    admin,
    relay,
    path,
    port: ports.OPEN,
    securePort: ports.SECURE,
    producer: (more = {}) => closedLater(new Producer({ ...options, ...more })),
    async stop() {
      relay.cut();
      await Promise.all(clients.map((one) => one.close()));
      // Its data is thrown away, so an orderly stop would only take time.
      process.kill(kafka.pid, 'SIGKILL');
      await kafka.ended;
      rmSync(folder, { recursive: true });
    },
  };
}
