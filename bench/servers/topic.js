// A Kafka topic that a server reads its events from.
import { Admin, Producer } from '@platformatic/kafka';
import { groups } from '../load.js';

const EVENTS_PER_REQUEST = 200;

export class Topic {
  #options;
  #producer;

  constructor(brokers, name) {
    this.name = name;
    this.#options = { clientId: 'bench', bootstrapBrokers: brokers.split(',') };
    this.#producer = new Producer(this.#options);
  }

  /** Makes the topic, with one partition, for the length of some work. */
  async temporarily(work) {
    const admin = new Admin(this.#options);
    try {
      await admin.createTopics({ topics: [this.name], partitions: 1, replicas: 1 });
      return await work().finally(() => admin.deleteTopics({ topics: [this.name] }));
    } finally {
      await admin.close();
    }
  }

  /** Serialises the events now, and gives the function that sends them. */
  prepare(events) {
    const messages = events.map((event) => ({ topic: this.name, value: Buffer.from(JSON.stringify(event)) }));
    return async () => {
      for (const group of groups(messages, EVENTS_PER_REQUEST)) await this.#producer.send({ messages: group });
    };
  }

  close() {
    return this.#producer.close();
  }
}
