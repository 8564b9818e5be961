BEGIN TRANSACTION;
CREATE TABLE activity (
	id INTEGER NOT NULL, 
	"key" TEXT NOT NULL, 
	course_id INTEGER NOT NULL, 
	link_id TEXT, 
	deep_link JSON, 
	version INTEGER NOT NULL, 
	line_item TEXT NOT NULL, 
	line_items TEXT NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(course_id) REFERENCES course (id) ON DELETE CASCADE, 
	UNIQUE (course_id, link_id), 
	UNIQUE ("key")
);
INSERT INTO "activity" VALUES(1,'b257830e50bd9bf74a135f8745e57580',1,'numbers',NULL,2,'http://localhost:42493/items/7/lineitem?type_id=3','http://localhost:42493/items?type_id=3');
INSERT INTO "activity" VALUES(2,'e6acba514397c02eb1d055b61a77ccef',1,'best',NULL,1,'http://localhost:42493/items/7/lineitem?type_id=3','http://localhost:42493/items?type_id=3');
INSERT INTO "activity" VALUES(3,'57f451d5027e10c21238ab2459de313e',1,'held',NULL,1,'http://localhost:42493/items/7/lineitem?type_id=3','http://localhost:42493/items?type_id=3');
INSERT INTO "activity" VALUES(4,'e8147472b89558dc5e7d9dfbbe454266',1,'moved',NULL,2,'http://localhost:42493/items/7/lineitem?type_id=3','http://localhost:42493/items?type_id=3');
INSERT INTO "activity" VALUES(5,'8fdd7904bb0a237c1b908ee469f5225c',1,'dropped',NULL,2,'http://localhost:42493/items/7/lineitem?type_id=3','http://localhost:42493/items?type_id=3');
INSERT INTO "activity" VALUES(6,'23954075d83aaf7a830b2a4f4bce3095',1,'unmarked',NULL,1,'http://localhost:42493/items/7/lineitem?type_id=3','http://localhost:42493/items?type_id=3');
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0001');
CREATE TABLE attempt (
	id INTEGER NOT NULL, 
	"key" TEXT NOT NULL, 
	activity_id INTEGER NOT NULL, 
	work_id INTEGER NOT NULL, 
	number INTEGER NOT NULL, 
	created DOUBLE NOT NULL, 
	numbers JSON NOT NULL, 
	responses JSON NOT NULL, 
	version INTEGER NOT NULL, 
	is_marked BOOLEAN NOT NULL, 
	replies JSON, 
	points DOUBLE, 
	out_of DOUBLE NOT NULL, 
	is_regraded BOOLEAN NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(activity_id) REFERENCES activity (id) ON DELETE CASCADE, 
	FOREIGN KEY(work_id) REFERENCES work (id) ON DELETE CASCADE, 
	UNIQUE ("key"), 
	UNIQUE (work_id, number)
);
INSERT INTO "attempt" VALUES(1,'0ff8c27c30094bdca74fba91f67b75ca',1,1,1,1.79837645880951452256e+09,'{"a":2622}','{"A":"2622","B":"2x"}',2,1,'{"A":{"result":{"is_correct":true,"detailed_feedback":{"is_correct":true,"level":"1"},"score":1.0}},"B":{"result":{"is_correct":true,"detailed_feedback":{"is_correct":true,"level":"1"},"score":1.0}}}',4.0,4.0,1);
INSERT INTO "attempt" VALUES(2,'392299c808ef290681ad30436f384404',1,2,1,1.79837645934595274921e+09,'{"a":9625}','{"A":"9625","B":"x"}',2,1,'{"A":{"result":{"is_correct":true,"detailed_feedback":{"is_correct":true,"level":"1"},"score":1.0}},"B":{"result":{"is_correct":true,"detailed_feedback":{"is_correct":true,"level":"1"},"score":1.0},"regraded":{"is_correct":false,"detailed_feedback":{"is_correct":false},"score":0.0}}}',4.0,4.0,0);
INSERT INTO "attempt" VALUES(3,'6979751c08f3fd5ccba06fd9be918526',1,3,1,1.79837646036683821673e+09,'{"a":1399}','{"A":"0","B":"2x("}',2,1,'{"A":{"result":{"is_correct":false,"detailed_feedback":{"is_correct":false},"score":0.0}},"B":{"result":{"is_correct":false,"detailed_feedback":{"is_correct":false,"code":"unclosed_bracket","feedback":"The `(` at character 3 is never closed. Add a closing bracket."},"feedback":"The `(` at character 3 is never closed. Add a closing bracket.","score":0.0}}}',0.5,4.0,0);
INSERT INTO "attempt" VALUES(4,'442a26b084d5b00af7a73b20f0596f68',1,1,2,1.79837646137906336787e+09,'{"a":2622}','{"A":"0","B":"0"}',2,1,'{"A":{"result":{"is_correct":false,"detailed_feedback":{"is_correct":false},"score":0.0}},"B":{"result":{"is_correct":false,"detailed_feedback":{"is_correct":false},"score":0.0}}}',0.0,4.0,0);
INSERT INTO "attempt" VALUES(5,'3d57bbd8290558b2880b0bb8984cbb5e',1,4,1,1.79837646182739663127e+09,'{"a":4574}','{"A":"4574","B":"x + sin(x + exp(-10**9)) - sin(x)"}',2,1,'{"A":{"result":{"is_correct":true,"detailed_feedback":{"is_correct":true,"level":"1"},"score":1.0}},"B":{"result":{"is_correct":false,"detailed_feedback":{"is_correct":false},"score":0.0}}}',3.0,4.0,0);
INSERT INTO "attempt" VALUES(6,'23b686e0ad8a53c37a247e1b9d459ca8',1,5,1,1.79837646358123588556e+09,'{"a":7177}','{"A":"7177","B":"x + sin(x + exp(-10**9)) - sin(x)"}',2,1,'{"A":{"result":{"is_correct":true,"detailed_feedback":{"is_correct":true,"level":"1"},"score":1.0}},"B":{"result":{"is_correct":false,"detailed_feedback":{"is_correct":false},"score":0.0}}}',3.0,4.0,0);
INSERT INTO "attempt" VALUES(7,'ec34d0dae294cc2f4e92621fb13cad2f',2,8,1,1.79837646470568609234e+09,'{}','{"Q1":["0","0"]}',1,1,'{"Q1":{"result":{"is_correct":false,"detailed_feedback":[{"is_correct":false},{"is_correct":false}],"score":0.0}}}',0.0,4.0,0);
INSERT INTO "attempt" VALUES(8,'99c68c15054b11a6755ab4a7f89bc4ce',2,8,2,1.79837646566889381403e+09,'{}','{"Q1":["2x + sin(x + exp(-10**9)) - sin(x)","y"]}',1,1,'{"Q1":{"result":{"is_correct":false,"detailed_feedback":[{"is_correct":false,"undecided":true,"code":"undecided","feedback":"Entry 1: this could not be checked automatically. Ask your teacher to review it."},{"is_correct":true,"level":"1"}],"feedback":"Entry 1: this could not be checked automatically. Ask your teacher to review it.","score":0.5,"needs_review":true}}}',NULL,4.0,0);
INSERT INTO "attempt" VALUES(9,'0216ca1ff7b7f83a2649bc7176e9b176',2,8,3,1798376466.0009,'{}','{"Q1":["0","y"]}',1,1,'{"Q1":{"result":{"is_correct":false,"detailed_feedback":[{"is_correct":false},{"is_correct":true,"level":"1"}],"score":0.5}}}',2.0,4.0,0);
INSERT INTO "attempt" VALUES(10,'4583d70bc96511f95b805ffc59530806',2,9,1,1.79837646634229683878e+09,'{}','{"Q1":["2x + sin(x + exp(-10**9)) - sin(x)","0"]}',1,1,'{"Q1":{"result":{"is_correct":false,"detailed_feedback":[{"is_correct":false,"undecided":true,"code":"undecided","feedback":"Entry 1: this could not be checked automatically. Ask your teacher to review it."},{"is_correct":false}],"feedback":"Entry 1: this could not be checked automatically. Ask your teacher to review it.","score":0.0,"needs_review":true}}}',NULL,4.0,0);
INSERT INTO "attempt" VALUES(11,'f8ab34f2df81c5f81216a25cbbfa6f1d',2,10,1,1.79837646681597828866e+09,'{}','{"Q1":["2x + sin(x + exp(-10**9)) - sin(x)","1"]}',1,1,'{"Q1":{"result":{"is_correct":false,"detailed_feedback":[{"is_correct":false,"undecided":true,"code":"undecided","feedback":"Entry 1: this could not be checked automatically. Ask your teacher to review it."},{"is_correct":false}],"feedback":"Entry 1: this could not be checked automatically. Ask your teacher to review it.","score":0.0,"needs_review":true}}}',1.0,4.0,0);
INSERT INTO "attempt" VALUES(12,'ec14de9cf5d181f7cca31b1349b72ba8',3,11,1,1.79837646728101372721e+09,'{}','{"Q1":["2x","y"]}',1,1,'{"Q1":{"result":{"is_correct":true,"detailed_feedback":[{"is_correct":true,"level":"1"},{"is_correct":true,"level":"1"}],"score":1.0}}}',4.0,4.0,0);
INSERT INTO "attempt" VALUES(13,'b8c5b1c73acdadbb2a73e9df22e9402a',4,12,1,1.79837646750584197047e+09,'{}','{"Q1":"1","Q2":"2","Q3":"3"}',1,1,'{"Q1":{"result":{"is_correct":true,"detailed_feedback":{"is_correct":true,"level":"1"}}},"Q2":{"result":{"is_correct":true,"detailed_feedback":{"is_correct":true,"level":"1"}}},"Q3":{"result":{"is_correct":true,"detailed_feedback":{"is_correct":true,"level":"1"}}}}',3.0,3.0,0);
INSERT INTO "attempt" VALUES(14,'c48fd6bf3d6bcc9ac6c8a89fa0e1e4f5',4,13,1,1.79837646830299067489e+09,'{}','{"Q1":"2","Q2":"0"}',2,1,'{"Q1":{"result":{"is_correct":true,"detailed_feedback":{"is_correct":true,"level":"1"}}},"Q2":{"result":{"is_correct":false,"detailed_feedback":{"is_correct":false}}}}',1.0,2.0,0);
INSERT INTO "attempt" VALUES(15,'cd4c0b3b08d3978f20d0157dcd19157b',5,14,1,1798376469.37165,'{"k":9}','{"Q1":["2x + sin(x + exp(-10**9)) - sin(x)","y"]}',2,1,'{"Q1":{"result":{"is_correct":false,"detailed_feedback":[{"is_correct":false,"undecided":true,"code":"undecided","feedback":"Entry 1: this could not be checked automatically. Ask your teacher to review it."},{"is_correct":true,"level":"1"}],"feedback":"Entry 1: this could not be checked automatically. Ask your teacher to review it.","score":0.5,"needs_review":true}}}',NULL,4.0,1);
INSERT INTO "attempt" VALUES(16,'e9815927f0785e08901294cf875cea24',6,15,1,1.79837647237813019751e+09,'{}','{"Q1":["2x\ud800","y"]}',1,0,NULL,NULL,0.0,0);
CREATE TABLE course (
	id INTEGER NOT NULL, 
	registration_id INTEGER, 
	lms_id TEXT NOT NULL, 
	title TEXT NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(registration_id) REFERENCES registration (id), 
	UNIQUE (registration_id, lms_id)
);
INSERT INTO "course" VALUES(1,1,'c1','<img src=x onerror=alert(1)>');
CREATE TABLE decision (
	id INTEGER NOT NULL, 
	activity_id INTEGER NOT NULL, 
	work_id INTEGER, 
	question TEXT NOT NULL, 
	subject TEXT NOT NULL, 
	share DOUBLE NOT NULL, 
	comment TEXT NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(activity_id) REFERENCES activity (id) ON DELETE CASCADE, 
	FOREIGN KEY(work_id) REFERENCES work (id) ON DELETE CASCADE, 
	UNIQUE (activity_id, question, subject)
);
INSERT INTO "decision" VALUES(1,1,NULL,'B','4fc1247d94fb7aad28667dbeef159cf0',0.5,'Nearly.');
INSERT INTO "decision" VALUES(2,1,3,'A','6979751c08f3fd5ccba06fd9be918526',0.25,'As we agreed.');
INSERT INTO "decision" VALUES(3,2,NULL,'Q1','8a3fc61095c8e51e8ed9f6de8dfd0115',0.25,'Ida, see me.');
INSERT INTO "decision" VALUES(4,5,NULL,'Q1','a59d7e05a6fd853c1d248e9caa7dcaf6',0.75,'Good enough.');
CREATE TABLE event (
	id INTEGER NOT NULL, 
	activity_id INTEGER NOT NULL, 
	work_id INTEGER, 
	author TEXT NOT NULL, 
	text TEXT NOT NULL, 
	created DOUBLE NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(activity_id) REFERENCES activity (id) ON DELETE CASCADE, 
	FOREIGN KEY(work_id) REFERENCES work (id) ON DELETE CASCADE
);
INSERT INTO "event" VALUES(1,1,NULL,'teacher <img src=x onerror=alert(1)>','Saved version 1.',1.79837645769256758692e+09);
INSERT INTO "event" VALUES(2,1,NULL,'teacher <img src=x onerror=alert(1)>','Gave 1 for question B, 2 equal responses. Nearly.',1.79837646401676559443e+09);
INSERT INTO "event" VALUES(3,1,3,'teacher <img src=x onerror=alert(1)>','Gave 0.5 for question A, attempt 1. As we agreed.',1.79837646409253787988e+09);
INSERT INTO "event" VALUES(4,1,NULL,'teacher <img src=x onerror=alert(1)>','Saved version 2.',1.79837646431444525716e+09);
INSERT INTO "event" VALUES(5,1,NULL,'teacher <img src=x onerror=alert(1)>','Regraded 6 attempts by version 2, never lowering a mark.',1.79837646456630373004e+09);
INSERT INTO "event" VALUES(6,2,NULL,'teacher <img src=x onerror=alert(1)>','Saved version 1.',1.79837646462698197359e+09);
INSERT INTO "event" VALUES(7,2,NULL,'teacher <img src=x onerror=alert(1)>','Gave 3 for question Q1, 1 equal responses. Hal, see me.',1.79837646666179704667e+09);
INSERT INTO "event" VALUES(8,2,NULL,'teacher <img src=x onerror=alert(1)>','Took back the mark for question Q1, 1 equal responses.',1.79837646674139904979e+09);
INSERT INTO "event" VALUES(9,2,NULL,'teacher <img src=x onerror=alert(1)>','Gave 1 for question Q1, 1 equal responses. Ida, see me.',1.79837646712036561963e+09);
INSERT INTO "event" VALUES(10,3,NULL,'teacher <img src=x onerror=alert(1)>','Saved version 1.',1.79837646718929433826e+09);
INSERT INTO "event" VALUES(11,4,NULL,'teacher <img src=x onerror=alert(1)>','Saved version 1.',1.7983764673691916466e+09);
INSERT INTO "event" VALUES(12,4,NULL,'teacher <img src=x onerror=alert(1)>','Saved version 2.',1.79837646820000171665e+09);
INSERT INTO "event" VALUES(13,5,NULL,'teacher <img src=x onerror=alert(1)>','Saved version 1.',1.79837646926338338851e+09);
INSERT INTO "event" VALUES(14,5,NULL,'teacher <img src=x onerror=alert(1)>','Gave 3 for question Q1, 1 equal responses. Good enough.',1.79837647072682189942e+09);
INSERT INTO "event" VALUES(15,5,NULL,'teacher <img src=x onerror=alert(1)>','Saved version 2.',1.79837647080484747891e+09);
INSERT INTO "event" VALUES(16,5,NULL,'teacher <img src=x onerror=alert(1)>','Regraded 1 attempts by version 2.',1.79837647196338224408e+09);
INSERT INTO "event" VALUES(17,6,NULL,'teacher <img src=x onerror=alert(1)>','Saved version 1.',1.79837647202557444564e+09);
CREATE TABLE invite (
	digest TEXT NOT NULL, 
	lms_url TEXT NOT NULL, 
	expires DOUBLE NOT NULL, 
	PRIMARY KEY (digest)
);
CREATE TABLE person (
	id INTEGER NOT NULL, 
	"key" TEXT NOT NULL, 
	course_id INTEGER NOT NULL, 
	lms_id TEXT NOT NULL, 
	name TEXT NOT NULL, 
	email TEXT NOT NULL, 
	has_taught BOOLEAN NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(course_id) REFERENCES course (id) ON DELETE CASCADE, 
	UNIQUE (course_id, lms_id), 
	UNIQUE ("key")
);
INSERT INTO "person" VALUES(1,'7160b5feb1a0a9446d137df356c3b3e7',1,'teacher','teacher <img src=x onerror=alert(1)>','teacher@example.org',1);
INSERT INTO "person" VALUES(2,'3579d2034b18169833f28fec0f886577',1,'ada','ada <img src=x onerror=alert(1)>','ada@example.org',0);
INSERT INTO "person" VALUES(3,'41f296bd7b5f0868b6eaf5e673813734',1,'ben','ben <img src=x onerror=alert(1)>','ben@example.org',0);
INSERT INTO "person" VALUES(4,'9248de6869ffa0a976c34b8392a7f60c',1,'di','di <img src=x onerror=alert(1)>','di@example.org',0);
INSERT INTO "person" VALUES(5,'448080735e71d7df66f9423666484324',1,'cy','cy <img src=x onerror=alert(1)>','cy@example.org',0);
INSERT INTO "person" VALUES(6,'b80b95be807426977f0b7496dbb05b0d',1,'cz','cz <img src=x onerror=alert(1)>','cz@example.org',0);
INSERT INTO "person" VALUES(7,'1819c962ec754e9b1bead315b6ca20b1',1,'ed','ed <img src=x onerror=alert(1)>','ed@example.org',0);
INSERT INTO "person" VALUES(8,'649c2137d8b5426a0167857619321002',1,'flo','flo <img src=x onerror=alert(1)>','flo@example.org',0);
INSERT INTO "person" VALUES(9,'bd1fd1f66fefb4171f98f0a1bda500b7',1,'gil','gil <img src=x onerror=alert(1)>','gil@example.org',0);
INSERT INTO "person" VALUES(10,'8569261a6fe0d0c76db385515a3f4c4a',1,'hal','hal <img src=x onerror=alert(1)>','hal@example.org',0);
INSERT INTO "person" VALUES(11,'125a84d26f01fc41a86be4ad6f3ecd84',1,'ida','ida <img src=x onerror=alert(1)>','ida@example.org',0);
INSERT INTO "person" VALUES(12,'fae07e54ae0eb639a44a025a59a8f40c',1,'jo','jo <img src=x onerror=alert(1)>','jo@example.org',0);
INSERT INTO "person" VALUES(13,'715e4bc3019ebf1996c3e940b4b6c2fa',1,'kim','kim <img src=x onerror=alert(1)>','kim@example.org',0);
INSERT INTO "person" VALUES(14,'f6289518fd40264fa669a2f2f9e96fd9',1,'lee','lee <img src=x onerror=alert(1)>','lee@example.org',0);
INSERT INTO "person" VALUES(15,'d0e9c6a878859f0896da2687416b2d84',1,'max','max <img src=x onerror=alert(1)>','max@example.org',0);
INSERT INTO "person" VALUES(16,'3ce56000021073eff29f17e215d483e7',1,'ned','ned <img src=x onerror=alert(1)>','ned@example.org',0);
CREATE TABLE registration (
	id INTEGER NOT NULL, 
	kind TEXT NOT NULL, 
	url TEXT NOT NULL, 
	issuer TEXT NOT NULL, 
	client_id TEXT NOT NULL, 
	auth_url TEXT NOT NULL, 
	token_url TEXT NOT NULL, 
	jwks_url TEXT NOT NULL, 
	audience TEXT NOT NULL, 
	is_removed BOOLEAN NOT NULL, 
	PRIMARY KEY (id), 
	UNIQUE (issuer, client_id)
);
INSERT INTO "registration" VALUES(1,'moodle','http://localhost:42493','http://localhost:42493','tool','http://localhost:42493/auth','http://localhost:42493/token','http://localhost:42493/keys','',0);
CREATE TABLE regrade (
	id INTEGER NOT NULL, 
	activity_id INTEGER NOT NULL, 
	version INTEGER NOT NULL, 
	status TEXT NOT NULL, 
	total INTEGER NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(activity_id) REFERENCES activity (id) ON DELETE CASCADE
);
INSERT INTO "regrade" VALUES(1,1,2,'applied',6);
INSERT INTO "regrade" VALUES(2,5,2,'applied',1);
CREATE TABLE regraded (
	regrade_id INTEGER NOT NULL, 
	attempt_id INTEGER NOT NULL, 
	replies JSON NOT NULL, 
	points DOUBLE, 
	out_of DOUBLE NOT NULL, 
	turned TEXT NOT NULL, 
	earlier JSON, 
	PRIMARY KEY (regrade_id, attempt_id), 
	FOREIGN KEY(attempt_id) REFERENCES attempt (id) ON DELETE CASCADE, 
	FOREIGN KEY(regrade_id) REFERENCES regrade (id) ON DELETE CASCADE
);
INSERT INTO "regraded" VALUES(1,1,'{"A":{"result":{"is_correct":true,"detailed_feedback":{"is_correct":true,"level":"1"},"score":1.0}},"B":{"result":{"is_correct":true,"detailed_feedback":{"is_correct":true,"level":"1"},"score":1.0}}}',4.0,4.0,'Question B now right','{"replies":{"A":{"result":{"is_correct":true,"detailed_feedback":{"is_correct":true,"level":"1"},"score":1.0}},"B":{"result":{"is_correct":false,"detailed_feedback":{"is_correct":false},"score":0.0}}},"version":1,"is_regraded":false}');
INSERT INTO "regraded" VALUES(1,2,'{"A":{"result":{"is_correct":true,"detailed_feedback":{"is_correct":true,"level":"1"},"score":1.0}},"B":{"result":{"is_correct":false,"detailed_feedback":{"is_correct":false},"score":0.0}}}',2.0,4.0,'Question B now wrong','{"replies":{"A":{"result":{"is_correct":true,"detailed_feedback":{"is_correct":true,"level":"1"},"score":1.0}},"B":{"result":{"is_correct":true,"detailed_feedback":{"is_correct":true,"level":"1"},"score":1.0}}},"version":1,"is_regraded":false}');
INSERT INTO "regraded" VALUES(1,3,'{"A":{"result":{"is_correct":false,"detailed_feedback":{"is_correct":false},"score":0.0}},"B":{"result":{"is_correct":false,"detailed_feedback":{"is_correct":false,"code":"unclosed_bracket","feedback":"The `(` at character 3 is never closed. Add a closing bracket."},"feedback":"The `(` at character 3 is never closed. Add a closing bracket.","score":0.0}}}',0.5,4.0,'','{"replies":{"A":{"result":{"is_correct":false,"detailed_feedback":{"is_correct":false},"score":0.0}},"B":{"result":{"is_correct":false,"detailed_feedback":{"is_correct":false,"code":"unclosed_bracket","feedback":"The `(` at character 3 is never closed. Add a closing bracket."},"feedback":"The `(` at character 3 is never closed. Add a closing bracket.","score":0.0}}},"version":1,"is_regraded":false}');
INSERT INTO "regraded" VALUES(1,4,'{"A":{"result":{"is_correct":false,"detailed_feedback":{"is_correct":false},"score":0.0}},"B":{"result":{"is_correct":false,"detailed_feedback":{"is_correct":false},"score":0.0}}}',0.0,4.0,'','{"replies":{"A":{"result":{"is_correct":false,"detailed_feedback":{"is_correct":false},"score":0.0}},"B":{"result":{"is_correct":false,"detailed_feedback":{"is_correct":false},"score":0.0}}},"version":1,"is_regraded":false}');
INSERT INTO "regraded" VALUES(1,5,'{"A":{"result":{"is_correct":true,"detailed_feedback":{"is_correct":true,"level":"1"},"score":1.0}},"B":{"result":{"is_correct":false,"detailed_feedback":{"is_correct":false},"score":0.0}}}',3.0,4.0,'','{"replies":{"A":{"result":{"is_correct":true,"detailed_feedback":{"is_correct":true,"level":"1"},"score":1.0}},"B":{"result":{"is_correct":false,"detailed_feedback":{"is_correct":false,"undecided":true,"code":"undecided","feedback":"This could not be checked automatically. Ask your teacher to review it."},"feedback":"This could not be checked automatically. Ask your teacher to review it.","score":0.0,"needs_review":true}}},"version":1,"is_regraded":false}');
INSERT INTO "regraded" VALUES(1,6,'{"A":{"result":{"is_correct":true,"detailed_feedback":{"is_correct":true,"level":"1"},"score":1.0}},"B":{"result":{"is_correct":false,"detailed_feedback":{"is_correct":false},"score":0.0}}}',3.0,4.0,'','{"replies":{"A":{"result":{"is_correct":true,"detailed_feedback":{"is_correct":true,"level":"1"},"score":1.0}},"B":{"result":{"is_correct":false,"detailed_feedback":{"is_correct":false,"undecided":true,"code":"undecided","feedback":"This could not be checked automatically. Ask your teacher to review it."},"feedback":"This could not be checked automatically. Ask your teacher to review it.","score":0.0,"needs_review":true}}},"version":1,"is_regraded":false}');
INSERT INTO "regraded" VALUES(2,15,'{"Q1":{"result":{"is_correct":false,"detailed_feedback":[{"is_correct":false,"undecided":true,"code":"undecided","feedback":"Entry 1: this could not be checked automatically. Ask your teacher to review it."},{"is_correct":true,"level":"1"}],"feedback":"Entry 1: this could not be checked automatically. Ask your teacher to review it.","score":0.5,"needs_review":true}}}',NULL,4.0,'','{"replies":{"Q1":{"result":{"is_correct":false,"detailed_feedback":[{"is_correct":false,"undecided":true,"code":"undecided","feedback":"Entry 1: this could not be checked automatically. Ask your teacher to review it."},{"is_correct":true,"level":"1"}],"feedback":"Entry 1: this could not be checked automatically. Ask your teacher to review it.","score":0.5,"needs_review":true}}},"version":1,"is_regraded":false}');
CREATE TABLE secret (
	id INTEGER NOT NULL, 
	purpose TEXT NOT NULL, 
	value TEXT NOT NULL, 
	created DOUBLE NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "secret" VALUES(1,'session','2c636b99d91f776273fc2513506df795b562287478d2aaa6e26296f7401b6875',1.79837645741918897629e+09);
CREATE TABLE used_nonce (
	nonce TEXT NOT NULL, 
	created DOUBLE NOT NULL, 
	PRIMARY KEY (nonce)
);
INSERT INTO "used_nonce" VALUES('345cc3bdcc02e9611be51dcacf000855',1.79837645745903491976e+09);
INSERT INTO "used_nonce" VALUES('f84730610cf4aaf0d203b7272aa73aaa',1.79837645836814856532e+09);
INSERT INTO "used_nonce" VALUES('313455811f4a07688135371ac264e5c8',1.79837645929676580433e+09);
INSERT INTO "used_nonce" VALUES('0d3bb08a3abf54835ad1d686d60b0edf',1.79837646029871606832e+09);
INSERT INTO "used_nonce" VALUES('bd4b0076ef719bffa4202af62054669d',1.798376461314637661e+09);
INSERT INTO "used_nonce" VALUES('6c47b50ae5c7bd0c7a0c512a14ed6eb7',1.79837646167603755001e+09);
INSERT INTO "used_nonce" VALUES('c42098bdad2747ab5b559e943675f911',1.79837646352110862735e+09);
INSERT INTO "used_nonce" VALUES('f1a622b02f5c06ad1215d3f6d647398f',1.79837646413106656069e+09);
INSERT INTO "used_nonce" VALUES('96b1e8a42a7a514b0cb3dbf9e3b132ad',1.79837646421733498569e+09);
INSERT INTO "used_nonce" VALUES('1e94755768ba33538111e7d26d10446d',1.79837646460196018223e+09);
INSERT INTO "used_nonce" VALUES('3d4ca6a31a7f74faec3aaf8f3802de4a',1.79837646465375208858e+09);
INSERT INTO "used_nonce" VALUES('dbb9e091bfb443acd002cd749f83c50d',1.79837646562332105631e+09);
INSERT INTO "used_nonce" VALUES('863188055f433bf5aeff3445cf5cd6e0',1.79837646594588232039e+09);
INSERT INTO "used_nonce" VALUES('0d98467caf6b7714862bf97b2f7f0104',1.79837646628883337978e+09);
INSERT INTO "used_nonce" VALUES('42abe23706c7108a369a2db59b9d94de',1.79837646676562595369e+09);
INSERT INTO "used_nonce" VALUES('3cd59b3f5107b45dae415c2467cbdc69',1.79837646715748119361e+09);
INSERT INTO "used_nonce" VALUES('23a611e4d28e813bec2e58bfb92a92f6',1.79837646722188401219e+09);
INSERT INTO "used_nonce" VALUES('66b9157f5faed7bf72138c208d3b1d57',1.7983764673336875439e+09);
INSERT INTO "used_nonce" VALUES('2d217dd0cf737eeb72e003faf2de3105',1.79837646742774081229e+09);
INSERT INTO "used_nonce" VALUES('757a8f97ed38ababdf0ee5955d0cf03b',1.79837646823050594326e+09);
INSERT INTO "used_nonce" VALUES('d3a30e42e425e66a1af35b86873b99c9',1.79837646923081779484e+09);
INSERT INTO "used_nonce" VALUES('561add6842125e1ffb5f223ff9cca3f3',1.79837646929678964609e+09);
INSERT INTO "used_nonce" VALUES('c82e0f335326a6b9e25997557b94f084',1.79837647199358534808e+09);
INSERT INTO "used_nonce" VALUES('504633ad10f809b7ff7e42f60ac56fcb',1.79837647231930470464e+09);
CREATE TABLE version (
	activity_id INTEGER NOT NULL, 
	number INTEGER NOT NULL, 
	source TEXT NOT NULL, 
	author TEXT NOT NULL, 
	created DOUBLE NOT NULL, 
	PRIMARY KEY (activity_id, number), 
	FOREIGN KEY(activity_id) REFERENCES activity (id) ON DELETE CASCADE
);
INSERT INTO "version" VALUES(1,1,'title = "Numbers"
attempts = 3
[params]
strict_syntax = false
partial_credit = true
[variables]
a = { from = 1000, to = 9999 }
[[questions]]
name = "A"
text = "Say {@a@}."
answer = "a"
points = 2
[[questions]]
name = "B"
text = "Differentiate $x^2$."
answer = "x"
points = 2
','teacher <img src=x onerror=alert(1)>',1.79837645768979144094e+09);
INSERT INTO "version" VALUES(1,2,'title = "Numbers"
attempts = 3
[params]
strict_syntax = false
partial_credit = true
[variables]
a = { from = 1000, to = 9999 }
[[questions]]
name = "A"
text = "Say {@a@}."
answer = "a"
points = 2
[[questions]]
name = "B"
text = "Differentiate $x^2$."
answer = "2x"
points = 2
','teacher <img src=x onerror=alert(1)>',1.79837646431407237055e+09);
INSERT INTO "version" VALUES(2,1,'text = "Give both."
answer = ["2*x", "y"]
points = 4
[params]
strict_syntax = false
partial_credit = true
','teacher <img src=x onerror=alert(1)>',1.79837646462662363059e+09);
INSERT INTO "version" VALUES(3,1,'results = "after_close"
closes = 2999-01-01
counts = "last"
text = "Give both."
answer = ["2*x", "y"]
points = 4
[params]
strict_syntax = false
partial_credit = true
','teacher <img src=x onerror=alert(1)>',1.798376467188649416e+09);
INSERT INTO "version" VALUES(4,1,'[[questions]]
answer = "1"
[[questions]]
answer = "2"
[[questions]]
answer = "3"
','teacher <img src=x onerror=alert(1)>',1.7983764673685538769e+09);
INSERT INTO "version" VALUES(4,2,'[[questions]]
answer = "2"
[[questions]]
answer = "3"
','teacher <img src=x onerror=alert(1)>',1.79837646819944739343e+09);
INSERT INTO "version" VALUES(5,1,'text = "Give both."
answer = ["2*x", "y"]
points = 4
[params]
strict_syntax = false
partial_credit = true
[variables]
k = { from = 3, to = 9 }
','teacher <img src=x onerror=alert(1)>',1.79837646926281952857e+09);
INSERT INTO "version" VALUES(5,2,'text = "Give both."
answer = ["2*x", "y"]
points = 4
[params]
strict_syntax = false
partial_credit = true
[[params.cases]]
answer = ["k*x", "y"]
feedback = "No."
[variables]
k = { from = 3, to = 9 }
','teacher <img src=x onerror=alert(1)>',1.79837647080409169198e+09);
INSERT INTO "version" VALUES(6,1,'text = "Give both."
answer = ["2*x", "y"]
points = 4
[params]
strict_syntax = false
partial_credit = true
','teacher <img src=x onerror=alert(1)>',1.79837647202511119841e+09);
CREATE TABLE work (
	id INTEGER NOT NULL, 
	activity_id INTEGER NOT NULL, 
	person_id INTEGER NOT NULL, 
	attempts INTEGER NOT NULL, 
	numbers JSON, 
	draft JSON, 
	seen_version INTEGER NOT NULL, 
	counted INTEGER NOT NULL, 
	score DOUBLE, 
	comment TEXT NOT NULL, 
	delivery TEXT NOT NULL, 
	delivery_detail TEXT NOT NULL, 
	delivery_tries INTEGER NOT NULL, 
	delivery_started DOUBLE, 
	delivery_due DOUBLE, 
	delivery_lease DOUBLE NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(activity_id) REFERENCES activity (id) ON DELETE CASCADE, 
	FOREIGN KEY(person_id) REFERENCES person (id) ON DELETE CASCADE, 
	UNIQUE (activity_id, person_id)
);
INSERT INTO "work" VALUES(1,1,2,2,'{"a":2622}',NULL,1,1,1.0,'','delivered','',1,1.79837646461471176153e+09,NULL,0.0);
INSERT INTO "work" VALUES(2,1,3,1,'{"a":9625}',NULL,1,1,1.0,'','delivered','',1,1.79837646023397397998e+09,NULL,0.0);
INSERT INTO "work" VALUES(3,1,4,1,'{"a":1399}',NULL,1,1,0.125,'Question A: Marked by your teacher. As we agreed.
Question B: The ( at character 3 is never closed. Add a closing bracket.','delivered','',1,1.79837646441726422305e+09,NULL,0.0);
INSERT INTO "work" VALUES(4,1,5,1,'{"a":4574}',NULL,1,1,0.75,'Question B: Marked by your teacher. Nearly.','delivered','',1,1.79837646405659890179e+09,NULL,0.0);
INSERT INTO "work" VALUES(5,1,6,1,'{"a":7177}',NULL,1,1,0.75,'Question B: Marked by your teacher. Nearly.','delivered','',1,1.79837646412164258954e+09,NULL,0.0);
INSERT INTO "work" VALUES(6,1,7,0,'{"a":1543}','{"A":"half typed","B":"2x"}',1,0,NULL,'','','',0,NULL,NULL,0.0);
INSERT INTO "work" VALUES(7,1,8,0,'{"a":9784}',NULL,1,0,NULL,'','','',0,NULL,NULL,0.0);
INSERT INTO "work" VALUES(8,2,9,3,'{}',NULL,1,2,0.0,'','delivered','',1,1.79837646559154152865e+09,NULL,0.0);
INSERT INTO "work" VALUES(9,2,10,1,'{}',NULL,1,1,0.75,'Marked by your teacher. Hal, see me.','delivered','',1,1.79837646668783402445e+09,NULL,0.0);
INSERT INTO "work" VALUES(10,2,11,1,'{}',NULL,1,1,0.25,'Marked by your teacher. Ida, see me.','delivered','',1,1.79837646717124247553e+09,NULL,0.0);
INSERT INTO "work" VALUES(11,3,12,1,'{}',NULL,1,1,1.0,'','pending','',0,NULL,32472230399.0,0.0);
INSERT INTO "work" VALUES(12,4,13,1,'{}',NULL,1,1,1.0,'','delivered','',1,1.79837646815281581875e+09,NULL,0.0);
INSERT INTO "work" VALUES(13,4,14,1,'{}',NULL,2,1,0.5,'','delivered','',1,1.7983764691592004299e+09,NULL,0.0);
INSERT INTO "work" VALUES(14,5,15,1,'{"k":9}',NULL,1,1,0.75,'Marked by your teacher. Good enough.','delivered','',1,1.7983764707572283745e+09,NULL,0.0);
INSERT INTO "work" VALUES(15,6,16,1,'{}',NULL,1,0,NULL,'','','',0,NULL,NULL,0.0);
CREATE INDEX ix_used_nonce_created ON used_nonce (created);
CREATE INDEX ix_activity_course_id ON activity (course_id);
CREATE INDEX ix_person_course_id ON person (course_id);
CREATE INDEX ix_regrade_activity_id ON regrade (activity_id);
CREATE INDEX ix_regrade_status ON regrade (status);
CREATE INDEX ix_work_activity_id ON work (activity_id);
CREATE INDEX ix_work_delivery_due ON work (delivery_due);
CREATE INDEX ix_work_person_id ON work (person_id);
CREATE INDEX ix_attempt_activity_id ON attempt (activity_id);
CREATE INDEX ix_attempt_is_marked ON attempt (is_marked);
CREATE INDEX ix_attempt_work_id ON attempt (work_id);
CREATE INDEX ix_decision_activity_id ON decision (activity_id);
CREATE INDEX ix_event_activity_id ON event (activity_id);
CREATE INDEX ix_regraded_attempt_id ON regraded (attempt_id);
COMMIT;
